package dev.gangway.raw;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;

/** The bytes by which the kernel knows a file, whatever the locale. */
final class PathBytes {
  private PathBytes() {}

  static Path requireSystemFile(Path path) {
    if (!Objects.requireNonNull(path, "the path")
        .getFileSystem()
        .equals(FileSystems.getDefault())) {
      throw new IllegalArgumentException(path.toUri() + " is not a file of the operating system");
    }
    return path;
  }

  /** A Path holds those bytes, and only its URI shows them all: its text may have lost some. */
  static byte[] of(Path path) {
    String text = requireSystemFile(path).toString();
    if (isAscii(text)) {
      return text.getBytes(US_ASCII);
    }
    String escaped = Path.of("/").resolve(path).toUri().getRawPath();
    int end = escaped.length() - (escaped.endsWith("/") ? 1 : 0);
    return unescape(escaped.substring(path.isAbsolute() ? 0 : 1, end));
  }

  /** A name that the locale cannot spell is taken as UTF-8. */
  static byte[] of(String path) {
    try {
      return of(Path.of(Objects.requireNonNull(path, "the path")));
    } catch (InvalidPathException unspellable) {
      return path.getBytes(UTF_8);
    }
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > Byte.MAX_VALUE) {
        return false;
      }
    }
    return true;
  }

  private static byte[] unescape(String escaped) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < escaped.length(); ) {
      boolean isEscape = escaped.charAt(i) == '%';
      bytes.write(isEscape ? HexFormat.fromHexDigits(escaped, i + 1, i + 3) : escaped.charAt(i));
      i += isEscape ? 3 : 1;
    }
    return bytes.toByteArray();
  }
}
