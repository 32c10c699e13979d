package dev.gangway;

import dev.gangway.raw.ElementType;
import dev.gangway.raw.Host;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;

/**
 * NIO buffers as the host side of a copy. One whose memory the native side cannot take as it is (in
 * the other byte order, or hiding its array) goes by way of a Java array, a piece at a time.
 */
final class Buffers {
  private static final int PIECE_ELEMENTS = 1 << 18;

  private Buffers() {}

  /** Returns the remaining elements as a buffer of their own, of the given type. */
  static Buffer viewAs(ElementType type, Buffer buffer) {
    if (ElementType.ofBuffer(buffer) == type) {
      return buffer.slice();
    }
    if (!(buffer instanceof ByteBuffer bytes) || bytes.remaining() % type.size() != 0) {
      throw new IllegalArgumentException(
          buffer.remaining() + " of " + ElementType.ofBuffer(buffer) + " are no array of " + type);
    }
    return type.view(bytes);
  }

  static void upload(View<?> to, Buffer from) {
    if (moveInPlace(true, to, from)) {
      return;
    }
    Object piece = newPiece(from);
    do {
      View<?> part = nextPart(to, from);
      ElementType.ofBuffer(from).get(from, piece, 0, (int) part.length());
      to.upload(part.region(), Host.ofArray(piece, 0), 0);
    } while (from.hasRemaining());
  }

  static void download(Buffer to, View<?> from) {
    if (to.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    if (moveInPlace(false, from, to)) {
      return;
    }
    Object piece = newPiece(to);
    do {
      View<?> part = nextPart(from, to);
      from.download(Host.ofArray(piece, 0), 0, part.region());
      ElementType.ofBuffer(to).put(to, piece, 0, (int) part.length());
    } while (to.hasRemaining());
  }

  /** Returns false if the native side cannot take the buffer's memory as it is. */
  private static boolean moveInPlace(boolean uploads, View<?> view, Buffer buffer) {
    ElementType type = ElementType.ofBuffer(buffer);
    if (buffer.hasArray()) {
      view.move(uploads, Host.ofArray(buffer.array(), (long) buffer.arrayOffset() * type.size()));
      return true;
    }
    if (!buffer.isDirect() || !orderOf(buffer).equals(ByteOrder.nativeOrder())) {
      return false;
    }
    // Reading one element throws if the buffer's arena is closed, where C would crash.
    type.get(buffer.duplicate(), type.newArray(1), 0, Math.min(1, buffer.remaining()));
    SegmentCopies.moveDirect(uploads, view, buffer);
    return true;
  }

  private static Object newPiece(Buffer buffer) {
    return ElementType.ofBuffer(buffer).newArray(Math.min(buffer.remaining(), PIECE_ELEMENTS));
  }

  private static View<?> nextPart(View<?> whole, Buffer buffer) {
    return whole.slice(buffer.position(), Math.min(buffer.remaining(), PIECE_ELEMENTS));
  }

  private static ByteOrder orderOf(Buffer buffer) {
    return switch (ElementType.ofBuffer(buffer)) {
      case BOOLEAN, BYTE -> ByteOrder.nativeOrder();
      case CHAR -> ((CharBuffer) buffer).order();
      case SHORT -> ((ShortBuffer) buffer).order();
      case INT -> ((IntBuffer) buffer).order();
      case LONG -> ((LongBuffer) buffer).order();
      case FLOAT -> ((FloatBuffer) buffer).order();
      case DOUBLE -> ((DoubleBuffer) buffer).order();
    };
  }
}
