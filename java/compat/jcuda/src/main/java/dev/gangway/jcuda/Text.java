package dev.gangway.jcuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;

/** Text as C has it. */
public final class Text {
  private Text() {}

  /** Returns the bytes that C would see: those before the first NUL. */
  static byte[] utf8(String text) {
    int end = Objects.requireNonNull(text, "a name or a text").indexOf(0);
    return (end < 0 ? text : text.substring(0, end)).getBytes(UTF_8);
  }

  /** Returns the text up to the first NUL, or all of it. */
  public static String beforeNul(byte[] utf8) {
    int length = 0;
    while (length < utf8.length && utf8[length] != 0) {
      length++;
    }
    return new String(utf8, 0, length, UTF_8);
  }
}
