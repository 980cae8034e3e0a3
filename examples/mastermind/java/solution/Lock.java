/** The grader supplies the lock. */
public interface Lock {
    /** Returns how many digits are in the right place, and how many more are in the secret. */
    int[] tryCode(String code);
}
