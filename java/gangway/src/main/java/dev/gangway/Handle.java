package dev.gangway;

import dev.gangway.raw.Owned;
import java.lang.ref.Reference;
import java.util.function.LongConsumer;

/** A native handle that is closed on request, or else once nothing can reach it. */
final class Handle {
  final long id;

  /** Null unless leaks are tracked. */
  final Origin origin;

  private final Owned owned;

  @SuppressWarnings("unused") // a collected owner would close this handle with it
  private final Object owner;

  <X extends Exception> Handle(Allocator owner, Owned.Opener<X> opener, LongConsumer closer)
      throws X {
    this.owner = owner;
    this.origin = Origin.IS_TRACKED ? new Origin(owner.scope.origin) : null;
    this.owned = new Owned(opener, origin == null ? closer : origin.watching(closer));
    this.id = owned.id;
  }

  /** One that is part of its device, and that closing leaves open. */
  Handle(long id) {
    this(id, null);
  }

  /** One that is part of another, with which alone it closes. */
  Handle(long id, Handle whole) {
    this.id = id;
    this.owner = whole;
    this.origin = null;
    this.owned = null;
  }

  /** Follows each native call that was given {@link #id}, so that it is not collected before. */
  @SuppressWarnings("ReachabilityFenceUsage") // the path that returns keeps it alive for both
  void keepAlive() {
    Reference.reachabilityFence(this);
  }

  void close() {
    if (origin != null) {
      origin.noteClosed();
    }
    if (owned != null) {
      owned.close();
    }
  }
}
