package dev.gangway.testing.arguments;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A public constructor or method. Its slots are its receiver, if any, and then its parameters. */
record Member(Executable executable, String name, List<Slot> slots) {
  /** The place is as in {@code Device.sort:keys}, with {@code this} for the receiver. */
  record Slot(Class<?> type, String name, String place) {}

  /** Returns all that the public classes of a class's jar declare, or inherit within that jar. */
  static List<Member> inJarOf(Class<?> anchor) throws IOException, URISyntaxException {
    return classNames(Path.of(anchor.getProtectionDomain().getCodeSource().getLocation().toURI()))
        .stream()
        .map(Member::load)
        .filter(type -> isPublic(type) && !type.isAnnotation())
        .<Executable>flatMap(
            type -> Stream.concat(Stream.of(type.getConstructors()), Stream.of(type.getMethods())))
        .filter(member -> inOneJar(member.getDeclaringClass(), anchor))
        .filter(member -> !isValueOfAnEnum(member) && !constructsAbstractClass(member))
        .distinct()
        .sorted(Comparator.comparing(Executable::toString))
        .map(Member::of)
        .toList();
  }

  private static List<String> classNames(Path jarOrFolder) throws IOException {
    return fileNames(jarOrFolder).stream()
        .filter(file -> file.endsWith(".class") && !file.endsWith("-info.class"))
        .map(file -> file.replace(".class", "").replace('/', '.'))
        .filter(Member::suitsThisRelease)
        .map(name -> name.replaceFirst("^META-INF\\.versions\\.\\d+\\.", ""))
        .toList();
  }

  private static List<String> fileNames(Path jarOrFolder) throws IOException {
    if (Files.isDirectory(jarOrFolder)) {
      try (Stream<Path> files = Files.walk(jarOrFolder)) {
        return files.map(file -> jarOrFolder.relativize(file).toString()).toList();
      }
    }
    try (ZipFile jar = new ZipFile(jarOrFolder.toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    }
  }

  private static boolean suitsThisRelease(String name) {
    return !name.startsWith("META-INF")
        || Integer.parseInt(name.split("\\.", -1)[2]) <= Runtime.version().feature();
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name, false, Member.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new LinkageError(name + " is in its jar, but cannot be loaded", e);
    }
  }

  private static boolean isPublic(Class<?> type) {
    return type == null
        || (Modifier.isPublic(type.getModifiers()) && isPublic(type.getDeclaringClass()));
  }

  private static boolean inOneJar(Class<?> one, Class<?> other) {
    return Objects.equals(
        one.getProtectionDomain().getCodeSource(), other.getProtectionDomain().getCodeSource());
  }

  /** The compiler writes it, and the JDK words its refusals. */
  private static boolean isValueOfAnEnum(Executable member) {
    return member.getDeclaringClass().isEnum() && member.getName().equals("valueOf");
  }

  private static boolean constructsAbstractClass(Executable member) {
    return member instanceof Constructor
        && Modifier.isAbstract(member.getDeclaringClass().getModifiers());
  }

  private static Member of(Executable executable) {
    executable.setAccessible(true); // a public class may inherit it from one that is not
    Class<?> owner = executable.getDeclaringClass();
    String name =
        owner.getSimpleName() + "." + (executable instanceof Method ? executable.getName() : "new");
    List<Slot> slots = new ArrayList<>();
    if (executable instanceof Method && !Modifier.isStatic(executable.getModifiers())) {
      slots.add(new Slot(owner, "this", name + ":this"));
    }
    for (Parameter each : executable.getParameters()) {
      slots.add(new Slot(each.getType(), each.getName(), name + ":" + each.getName()));
    }
    return new Member(executable, name, slots);
  }

  String qualifiedName() {
    return executable.getDeclaringClass().getPackageName() + "." + name;
  }

  /** Takes a value for each slot. */
  Object invoke(Object[] values) throws ReflectiveOperationException {
    if (executable instanceof Constructor<?> constructor) {
      return constructor.newInstance(values);
    }
    int first = values.length - executable.getParameterCount();
    return ((Method) executable)
        .invoke(first == 0 ? null : values[0], Arrays.copyOfRange(values, first, values.length));
  }
}
