package spritewise;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reaches, by name, the members that only one edition has or that the two declare differently. */
final class Reflection {
    /** Looking a member up costs more than the rest of a small frame. */
    private static final Map<String, Method> METHODS = new ConcurrentHashMap<>();
    private static final Map<String, Field> FIELDS = new ConcurrentHashMap<>();

    private Reflection() {
    }

    /** Reads any field, or a static one if the target is a class. */
    static Object read(Object target, String name) {
        try {
            return declared(typeOf(target), name).get(target);
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException(hidden);
        }
    }

    /** Sets any field, or a static one if the target is a class. */
    static void write(Object target, String name, Object value) {
        try {
            declared(typeOf(target), name).set(target, value);
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException(hidden);
        }
    }

    /** The field of a class or of an ancestor, whatever its access; or null. */
    static Field declared(Class<?> type, String name) {
        return FIELDS.computeIfAbsent(type.getName() + "." + name, key -> {
            for (Class<?> each = type; each != null; each = each.getSuperclass()) {
                for (Field field : each.getDeclaredFields()) {
                    if (field.getName().equals(name)) {
                        field.setAccessible(true);
                        return field;
                    }
                }
            }
            return null;
        });
    }

    /** Calls a public method, or a static one if the target is a class. What it throws passes through. */
    static Object call(Object target, String name, Object... arguments) {
        Class<?> type = typeOf(target);
        Method method = METHODS.computeIfAbsent(type.getName() + "." + name + arguments.length,
                key -> method(type, name, arguments.length));
        if (method == null) {
            throw new IllegalStateException("this version of GVG-AI has no " + type.getName() + "." + name);
        }
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof RuntimeException) {
                throw (RuntimeException) thrown.getCause();
            }
            throw new IllegalStateException(thrown.getCause());
        } catch (IllegalAccessException hidden) {
            throw new IllegalStateException(hidden);
        }
    }

    private static Class<?> typeOf(Object target) {
        return target instanceof Class ? (Class<?>) target : target.getClass();
    }

    /** The public method with that many arguments, or null. */
    static Method method(Class<?> type, String name, int arguments) {
        for (Method method : type.getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments) {
                return method;
            }
        }
        return null;
    }

    /** Null if there is no such class. */
    static Class<?> find(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
