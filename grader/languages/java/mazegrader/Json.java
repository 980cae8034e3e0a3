package mazegrader;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON as the grader writes and reads it: ASCII, with no white space. The JDK has no parser. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Object parse(String text) {
        return new Json(text).value();
    }

    private Object value() {
        char first = text.charAt(at++);
        switch (first) {
            case '"':
                return string();
            case '[':
                List<Object> list = new ArrayList<>();
                while (hasMore(']')) {
                    list.add(value());
                }
                return list;
            case '{':
                Map<Object, Object> map = new LinkedHashMap<>();
                while (hasMore('}')) {
                    Object key = value();
                    at++;
                    map.put(key, value());
                }
                return map;
            case 't':
            case 'n':
                at += 3;
                return first == 't' ? Boolean.TRUE : null;
            case 'f':
                at += 4;
                return Boolean.FALSE;
            default:
                return number(at - 1);
        }
    }

    /** Returns an Integer, a Long or a BigInteger, whichever first holds it, or else a Double. */
    private Object number(int start) {
        boolean whole = text.charAt(start) <= '9'; // not NaN or Infinity
        for (char next = text.charAt(at); ",]}".indexOf(next) < 0; next = text.charAt(++at)) {
            whole &= Character.isDigit(next);
        }
        if (!whole) {
            return Double.valueOf(text.substring(start, at));
        }
        if (at - start < 10) {
            return Integer.parseInt(text, start, at, 10);
        }
        BigInteger large = new BigInteger(text.substring(start, at));
        if (large.bitLength() < Integer.SIZE) {
            return large.intValue();
        }
        return large.bitLength() < Long.SIZE ? (Object) large.longValue() : large;
    }

    private boolean hasMore(char closing) {
        char next = text.charAt(at);
        if (next == ',' || next == closing) {
            at++;
        }
        return next != closing;
    }

    private String string() {
        StringBuilder result = new StringBuilder();
        for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
            if (next == '\\') {
                next = text.charAt(at++);
                int named = "bfnrt".indexOf(next);
                if (next == 'u') {
                    next = (char) Integer.parseInt(text, at, at + 4, 16);
                    at += 4;
                } else if (named >= 0) {
                    next = "\b\f\n\r\t".charAt(named);
                }
            }
            result.append(next);
        }
        return result.toString();
    }

    static void write(Object value, StringBuilder out) {
        if (value instanceof String string) {
            out.append('"');
            for (char next : string.toCharArray()) {
                if (next < ' ' || next > '~' || next == '"' || next == '\\') {
                    out.append("\\u").append(Integer.toHexString(0x10000 | next), 1, 5);
                } else {
                    out.append(next);
                }
            }
            out.append('"');
        } else if (value instanceof Iterable<?> parts) {
            String separator = "";
            out.append('[');
            for (Object part : parts) {
                write(part, out.append(separator));
                separator = ",";
            }
            out.append(']');
        } else if (value instanceof Map<?, ?> map) {
            String separator = "";
            out.append('{');
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                write(entry.getKey(), out.append(separator));
                write(entry.getValue(), out.append(':'));
                separator = ",";
            }
            out.append('}');
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            out.append(value);
        } else {
            throw new IllegalArgumentException("not plain data: " + value.getClass());
        }
    }
}
