package dev.gangway;

import dev.gangway.raw.ElementType;
import dev.gangway.raw.Host;
import dev.gangway.raw.Memory;
import dev.gangway.raw.Region;
import java.lang.reflect.Array;
import java.util.Objects;

/** A typed range of a buffer, with the stream for its work. The offset is in bytes. */
record View<T>(
    Handle buffer,
    DeviceStream stream,
    Class<T> arrayType,
    ElementType type,
    long offset,
    long length) {

  long bytes() {
    return length * type.size();
  }

  long streamId() {
    return stream.handle.id;
  }

  Region region() {
    return Region.of(buffer.id, offset, bytes());
  }

  View<T> slice(long from, long count) {
    Objects.checkFromIndexSize(from, count, length);
    return new View<>(buffer, stream, arrayType, type, offset + from * type.size(), count);
  }

  View<T> on(DeviceStream other) {
    if (!Objects.requireNonNull(other, "the stream").device().equals(stream.device())) {
      throw new IllegalArgumentException(
          "the array is on " + stream.device().name() + ", the stream on " + other.device().name());
    }
    return new View<>(buffer, other, arrayType, type, offset, length);
  }

  /** Generics alone do not ensure this: callers may use raw types. */
  void requireType(ElementType other) {
    if (other != type) {
      throw new IllegalArgumentException("the array holds " + type + ", not " + other);
    }
  }

  Host hostRange(T array, int from, long count) {
    requireType(ElementType.of(array));
    Objects.checkFromIndexSize(from, count, Array.getLength(array));
    return Host.ofArray(array, (long) from * type.size());
  }

  void upload(Region to, Host from, long hostPitch) {
    Memory.upload(streamId(), to, from, hostPitch);
    keepAlive();
  }

  void download(Host to, long hostPitch, Region from) {
    Memory.download(streamId(), to, hostPitch, from);
    keepAlive();
  }

  /** Uploads or downloads all of it. */
  void move(boolean uploads, Host host) {
    if (uploads) {
      upload(region(), host, 0);
    } else {
      download(host, 0, region());
    }
  }

  void copy(Region to, View<?> source, Region from) {
    requireType(source.type);
    Memory.copy(streamId(), to, from);
    keepAlive();
    source.keepAlive();
  }

  void fill(long bits) {
    Memory.fill(streamId(), buffer.id, offset, bytes(), bits, type.size());
    keepAlive();
  }

  void keepAlive() {
    buffer.keepAlive();
    stream.handle.keepAlive();
  }
}
