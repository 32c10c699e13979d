package dev.gangway.system.sources;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;

/** A way in which editors save text. None ends the last line. */
enum Saving {
  UNIX("", "\n", UTF_8),
  WINDOWS("\ufeff", "\r\n", UTF_8),
  OLD_WINDOWS("", "\r\n", ISO_8859_1),
  OLD_MAC("", "\r", ISO_8859_1);

  private final String mark;
  private final String lineEnd;
  private final Charset charset;

  Saving(String mark, String lineEnd, Charset charset) {
    this.mark = mark;
    this.lineEnd = lineEnd;
    this.charset = charset;
  }

  /** As a program gets it that reads the file with the right charset. */
  String text(String clean) {
    return mark + clean.stripTrailing().replace("\n", lineEnd);
  }

  byte[] bytes(String clean) {
    return text(clean).getBytes(charset);
  }
}
