package dev.gangway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gangway.raw.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The natives of src/jni/lambda, and what they ask of Java's reflection. */
final class LambdaCalls {
  private static final ThreadLocal<Long> KNOWN_LOSSES = new ThreadLocal<>();

  private static volatile boolean isStarted;

  private LambdaCalls() {}

  static void bind() {
    if (!isStarted) {
      startOnce();
    }
  }

  private static synchronized void startOnce() {
    if (!isStarted) {
      NativeLibrary.binding(LambdaCalls.class, "lambdas").bind();
      String ownPackage = LambdaCalls.class.getPackageName().replace('.', '/') + "/";
      start(LambdaCall.class, DeviceArray.class, ownPackage.getBytes(UTF_8));
      isStarted = true;
    }
  }

  private static native void start(Class<?> call, Class<?> deviceArray, byte[] ownPackage);

  static native long translate(int description, Object body, Object combiner);

  static native void close(long translation);

  static native long run(
      long translation, Object call, Object body, Object combiner, long[] numbers, long[] results);

  static native void noteReplay(long owner, long thread, long stream);

  /** Nothing keeps the memory for the buffer's sake. */
  static native ByteBuffer wrap(long address, int bytes);

  @SuppressWarnings("deprecation") // its successor needs Java 19
  static long threadId() {
    return Thread.currentThread().getId();
  }

  /** Returns the {@code device_element} of src/lambda/jvm.h. */
  @SuppressWarnings("EnumOrdinal") // the order is pinned
  static char descriptorOf(View<?> array) {
    if (array.format() != null) {
      return array.format() == Half.FP16 ? 'h' : 'b';
    }
    return "ZBCSIJFD".charAt(array.type().ordinal());
  }

  /** Returns null if the class's loader does not serve its file. */
  static byte[] classFileOf(Class<?> type) {
    if (type.isHidden()) {
      return null;
    }
    String path = nameOf(type) + ".class";
    // The module asks the class's own loader alone, which is quicker and cannot find a namesake.
    try (InputStream own = type.getModule().getResourceAsStream(path);
        InputStream file = own != null ? own : type.getResourceAsStream("/" + path)) {
      if (file == null) {
        Class.forName(
            type.getName(), true, type.getClassLoader()); // else JVMTI tells nothing of it
      }
      return file == null ? null : file.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + path, e);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  private static String nameOf(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  /** Returns null if there is none. A hidden class has a name for itself that no loader knows. */
  @SuppressWarnings("unused") // called from C
  private static Class<?> findClass(Class<?> from, byte[] utf8) {
    String name = new String(utf8, UTF_8).replace('/', '.');
    String stem = from.isHidden() ? from.getName().substring(0, from.getName().indexOf('/')) : null;
    if (stem != null
        && (name.equals(stem)
            || name.startsWith(".0x", stem.length())
            || name.startsWith("+0x", stem.length()))) {
      return from;
    }
    try {
      return Class.forName(name, false, from.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      return null;
    }
  }

  /** Returns the texts that read_closure takes, or null if the form is no lambda's. */
  @SuppressWarnings("unused") // called from C
  private static String[] describeLambda(Class<?> type, Object form) {
    if (!(form instanceof SerializedLambda lambda)) {
      return null;
    }
    List<String> texts =
        new ArrayList<>(
            List.of(
                lambda.getFunctionalInterfaceClass(),
                lambda.getFunctionalInterfaceMethodName(),
                lambda.getFunctionalInterfaceMethodSignature(),
                lambda.getImplClass(),
                lambda.getImplMethodName(),
                lambda.getImplMethodSignature()));
    try {
      for (int i = 1; i <= lambda.getCapturedArgCount(); i++) {
        Field field = type.getDeclaredField("arg$" + i);
        texts.addAll(List.of("", field.getName(), field.getType().descriptorString()));
      }
    } catch (NoSuchFieldException ofAnotherJvm) {
      return null;
    }
    texts.add(Integer.toString(lambda.getImplMethodKind()));
    texts.add(lambda.getInstantiatedMethodType());
    return texts.toArray(new String[0]);
  }

  /**
   * Returns the fields of a class's objects, or null if a copy might not behave as the original
   * does. That is so for the JDK's classes, such as Thread, whose objects the JVM itself knows.
   */
  @SuppressWarnings("unused") // called from C
  private static Field[] fieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> own = type;
        own != Object.class && own != Record.class;
        own = own.getSuperclass()) {
      if (own.getClassLoader() == null && !own.isHidden()) {
        return null;
      }
      try {
        fields.addAll(List.of(own.getDeclaredFields()));
      } catch (LinkageError | SecurityException unlisted) {
        return null;
      }
    }
    fields.removeIf(field -> Modifier.isStatic(field.getModifiers()));
    return fields.toArray(new Field[0]);
  }

  @SuppressWarnings("unused") // called from C
  private static char typeOf(Field field) {
    return field.getType().descriptorString().charAt(0);
  }

  @SuppressWarnings("unused") // called from C
  private static char elementOf(Object array) {
    return descriptorOf(((DeviceArray<?>) array).view());
  }

  @SuppressWarnings("unused") // called from C
  private static Object redeem(long ticket) {
    return Ticket.redeem(ticket);
  }

  /** Takes what gw_throws_losses gives, and returns whether this thread has yet to be told. */
  @SuppressWarnings("unused") // called from C
  private static boolean isNews(long losses) {
    Long known = KNOWN_LOSSES.get();
    KNOWN_LOSSES.set(losses);
    return known == null || known != losses;
  }

  /** The class may be that of one constant's own body. */
  @SuppressWarnings("unused") // called from C
  private static Object enumConstant(Class<?> type, int ordinal) {
    return (type.isEnum() ? type : type.getSuperclass()).getEnumConstants()[ordinal];
  }

  @SuppressWarnings("unused") // called from C
  private static void addFrame(
      Throwable exception, byte[] type, byte[] method, byte[] file, int line) {
    StackTraceElement[] below = exception.getStackTrace();
    StackTraceElement[] frames = new StackTraceElement[below.length + 1];
    frames[0] =
        new StackTraceElement(
            new String(type, UTF_8).replace('/', '.'),
            new String(method, UTF_8),
            file.length == 0 ? null : new String(file, UTF_8),
            line == 0 ? -1 : line);
    System.arraycopy(below, 0, frames, 1, below.length);
    exception.setStackTrace(frames);
  }
}
