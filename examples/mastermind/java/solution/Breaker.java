import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Always tries the first code that agrees with every answer so far. */
public class Breaker {
    public static String crack(Lock lock) {
        List<String> possible = new ArrayList<>();
        for (int number = 1111; number <= 6666; number++) {
            if (Integer.toString(number).chars().allMatch(digit -> '1' <= digit && digit <= '6')) {
                possible.add(Integer.toString(number));
            }
        }
        while (possible.size() > 1) {
            String tried = possible.get(0);
            int[] told = lock.tryCode(tried);
            possible.removeIf(code -> !Arrays.equals(marks(tried, code), told));
        }
        return possible.get(0);
    }

    private static int[] marks(String one, String other) {
        int inPlace = 0;
        int anywhere = 0;
        StringBuilder left = new StringBuilder(other);
        for (int at = 0; at < 4; at++) {
            inPlace += one.charAt(at) == other.charAt(at) ? 1 : 0;
            int found = left.indexOf(one.substring(at, at + 1));
            if (found >= 0) {
                left.deleteCharAt(found);
                anywhere++;
            }
        }
        return new int[] {inPlace, anywhere - inPlace};
    }
}
