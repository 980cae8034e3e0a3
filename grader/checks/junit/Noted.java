/** Follows a varied test file. It takes the values of assertions, and ends a test with a digest. */
final class Noted$ {
    private static final StringBuffer NOTES = new StringBuffer();

    static void begin() {
        NOTES.setLength(0);
    }

    static void note(Object... values) {
        NOTES.append(text(values));
    }

    static void end() {
        throw new AssertionError("noted " + NOTES.length() + " " + NOTES.toString().hashCode());
    }

    private static String text(Object value) {
        if (value instanceof Double || value instanceof Float) {
            // The factor keeps a short decimal from lying just where rounding goes either way.
            double number = ((Number) value).doubleValue() * 1.00000123;
            return Math.abs(number) < 1e-9 ? "0" : String.format("%.4e", number);
        }
        if (value == null || value instanceof Number || value instanceof Boolean
                || value instanceof Character || value instanceof String) {
            return String.valueOf(value);
        }
        java.util.List<String> parts = new java.util.ArrayList<>();
        if (value.getClass().isArray()) {
            for (int at = 0; at < java.lang.reflect.Array.getLength(value); at++) {
                parts.add(text(java.lang.reflect.Array.get(value, at)));
            }
        } else if (value instanceof java.util.Map<?, ?> map) {
            for (java.util.Map.Entry<?, ?> entry : map.entrySet()) {
                parts.add(text(entry.getKey()) + "=" + text(entry.getValue()));
            }
        } else if (value instanceof java.util.Collection<?> all) {
            for (Object part : all) {
                parts.add(text(part));
            }
        }
        if (!(value.getClass().isArray() || value instanceof java.util.List)) {
            java.util.Collections.sort(parts);
        }
        return parts.toString();
    }
}
