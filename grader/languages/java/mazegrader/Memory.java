package mazegrader;

import java.lang.reflect.Field;

/**
 * Sets what the JVM draws by chance and gives no other way to set. In a JDK that is laid out
 * otherwise, these things vary from run to run as they do outside the grader.
 */
final class Memory {
    private static final long HASH_BITS = Integer.MAX_VALUE;

    private static Object unsafe;
    private static int hashAt = -1; // the lowest bit of the identity hash in an object's header

    static {
        try {
            Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            unsafe = instance.get(null);
            Object sample = new Object();
            int hash = System.identityHashCode(sample);
            long header = header(sample);
            for (int bit = 0; bit <= Integer.SIZE; bit++) {
                if ((header >>> bit & HASH_BITS) == hash) {
                    hashAt = bit;
                }
            }
        } catch (ReflectiveOperationException | RuntimeException laidOutOtherwise) {
            // Such a JDK is left alone.
        }
    }

    private Memory() {}

    /** Sets a field of the JDK's, even a final one. It is static if there is no object. */
    static void overwrite(Class<?> owner, String name, Object object, Object value) {
        try {
            Class<?> kind = unsafe.getClass();
            Field field = owner.getDeclaredField(name);
            String sort = object == null ? "static" : "object";
            Object offset = kind.getMethod(sort + "FieldOffset", Field.class).invoke(unsafe, field);
            Object base = object != null ? object : kind.getMethod("staticFieldBase", Field.class).invoke(unsafe, field);
            kind.getMethod(value instanceof Long ? "putLong" : "putBoolean", Object.class, long.class, field.getType())
                    .invoke(unsafe, base, offset, value);
        } catch (ReflectiveOperationException | RuntimeException laidOutOtherwise) {
            // Such a JDK is left alone.
        }
    }

    /** Gives an object this identity hash, not 0, unless a table may already hold it by another. */
    static void giveHash(Object object, int hash) {
        try {
            // The swap fails if a collection has aged the object since its header was read.
            for (long header = header(object); canTakeHash(header); header = header(object)) {
                unsafe.getClass()
                        .getMethod("compareAndSwapLong", Object.class, long.class, long.class, long.class)
                        .invoke(unsafe, object, 0L, header, header | (long) hash << hashAt);
            }
        } catch (ReflectiveOperationException | RuntimeException laidOutOtherwise) {
            // Such a JDK is left alone.
        }
    }

    private static boolean canTakeHash(long header) {
        boolean unlocked = (header & 3) == 1;
        return hashAt >= 0 && unlocked && (header >>> hashAt & HASH_BITS) == 0;
    }

    private static long header(Object object) throws ReflectiveOperationException {
        return (Long) unsafe.getClass().getMethod("getLong", Object.class, long.class).invoke(unsafe, object, 0L);
    }
}
