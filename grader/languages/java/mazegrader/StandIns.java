package mazegrader;

import java.util.Arrays;

/**
 * Lets a driver answer in place of some of the student's methods. stand_ins.py puts a call of this
 * first in each of those, and in the making of their objects.
 */
public abstract class StandIns {
    private static StandIns present;

    /** Has the rest of this run use these stand-ins, or with null none. */
    public static void use(StandIns standIns) {
        present = standIns;
    }

    public static void onNew(String role, Object object) {
        if (present != null) {
            present.made(role, object);
        }
    }

    public static boolean onCall(String role) {
        return present != null && present.answersFor(role);
    }

    @SuppressWarnings("unchecked")
    public static <T> T result(String method, Object object, Object[] arguments) {
        try {
            return (T) present.answer(method, object, arguments);
        } catch (RuntimeException misused) { // by the caller, not by the method that was stood in for
            StackTraceElement[] stack = new Throwable().getStackTrace();
            misused.setStackTrace(Arrays.copyOfRange(stack, 2, stack.length));
            throw misused;
        }
    }

    /** Is told of each new object of a role's class, before its constructor's own body runs. */
    protected abstract void made(String role, Object object);

    /** Is asked at each call of one of a role's methods. */
    protected abstract boolean answersFor(String role);

    /** Returns the result of such a call. The object is null if the method is static. */
    protected abstract Object answer(String method, Object object, Object[] arguments);
}
