package mazegrader.drivers;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.TreeMap;
import java.util.TreeSet;
import mazegrader.Program;

/** The driver of a check that has none. It makes the calls of grader.model.calling.Caller, as calls.py does. */
public final class CallsDriver {
    private static final int MOST_CHARACTERS = 900_000;
    private static final int MOST_DEPTH = 12;
    private static final int MOST_BITS = 3000;
    // Of overloads that could all take the arguments, those with the earlier types are chosen.
    private static final List<Class<?>> PREFERRED =
            List.of(int.class, long.class, double.class, boolean.class, String.class, List.class);
    private static final List<Object> THEIRS = new ArrayList<>(); // an object is known by its place here
    private static final Map<Object, Integer> NUMBERS = new IdentityHashMap<>();
    private static Program session;
    private static long room; // for the value that is being sent

    private CallsDriver() {}

    /** The grader has seen enough. */
    private static final class Stopped extends Error {
        private static final long serialVersionUID = 1;
    }

    /** A value cannot be sent, or is not of the type that is declared for it. */
    private static final class Unfit extends Exception {
        private static final long serialVersionUID = 1;

        Unfit(String why) {
            super(why);
        }
    }

    public static void begin(Program program) {
        THEIRS.clear();
        NUMBERS.clear();
        session = program;
    }

    public static Object make(Program program, List<?> arguments) throws ReflectiveOperationException {
        Class<?> kind = program.target();
        List<?> reply = reply(new ArrayList<>(List.of(kind.getDeclaredConstructors())), null, arguments);
        if (reply.get(0).equals("unfit")) {
            for (Method one : kind.getDeclaredMethods()) {
                if (one.getName().equals(kind.getSimpleName())) {
                    return List.of("unfit", one.getName() + " has a return type, so it is not a constructor");
                }
            }
        }
        return reply;
    }

    public static Object call(Program program, int number, String method, List<?> arguments)
            throws ReflectiveOperationException {
        Object owner = number < 0 ? null : THEIRS.get(number);
        Class<?> kind = owner == null ? program.target() : owner.getClass();
        String name = owner == null ? program.functionName() : method;
        List<Executable> named = new ArrayList<>();
        List<Method> members = new ArrayList<>(List.of(kind.getMethods()));
        for (Class<?> one = kind; one != null && one.getClassLoader() != null; one = one.getSuperclass()) {
            members.addAll(List.of(one.getDeclaredMethods()));
        }
        for (Method one : members) {
            boolean usable = !one.isSynthetic() && (owner != null || Modifier.isStatic(one.getModifiers()));
            if (usable && (one.getName().equals(name) || one.getName().equals(inCamelCase(name)))) {
                named.add(one);
            }
        }
        if (named.isEmpty()) {
            String sort = owner == null ? " has no static method " : " has no method ";
            return List.of("unfit", kind.getSimpleName().concat(sort).concat(inCamelCase(name)));
        }
        return reply(named, owner, arguments);
    }

    private static List<?> reply(List<Executable> choices, Object owner, List<?> arguments)
            throws ReflectiveOperationException {
        if (choices.size() > 1) {
            choices.sort(new ByPreference());
        }
        String why = null;
        for (Executable choice : choices) {
            Type[] types = choice.getGenericParameterTypes();
            Object[] values = new Object[types.length];
            if (types.length != arguments.size() || !choice.trySetAccessible()) {
                continue;
            }
            try {
                for (int at = 0; at < types.length; at++) {
                    values[at] = converted(arguments.get(at), types[at]);
                }
            } catch (Unfit unfit) {
                why = why == null ? unfit.getMessage() : why;
                continue;
            }
            if (choice instanceof Constructor<?> constructor) {
                return List.of("value", reference(constructor.newInstance(values)));
            }
            try {
                return Arrays.asList("value", sendable(((Method) choice).invoke(owner, values)));
            } catch (Unfit unfit) {
                return List.of("unfit", "what it returned is " + unfit.getMessage());
            }
        }
        return List.of("unfit", why != null ? why : "it must have " + arguments.size() + " parameter(s)");
    }

    private static final class ByPreference implements Comparator<Executable> {
        @Override
        public int compare(Executable one, Executable other) {
            return rank(one) != rank(other) ? rank(one) - rank(other) : one.toString().compareTo(other.toString());
        }

        private static int rank(Executable choice) {
            int rank = Modifier.isPrivate(choice.getModifiers()) ? 1000 : 0;
            for (Class<?> type : choice.getParameterTypes()) {
                rank += PREFERRED.contains(type) ? PREFERRED.indexOf(type) : type == Object.class ? 20 : 10;
            }
            return rank;
        }
    }

    private static String inCamelCase(String name) {
        StringBuilder result = new StringBuilder(name);
        for (int at = result.indexOf("_", 1); 0 < at && at < result.length() - 1; at = result.indexOf("_", at)) {
            result.deleteCharAt(at).setCharAt(at, Character.toUpperCase(result.charAt(at)));
        }
        return result.toString();
    }

    // From the student's code to the grader

    private static Object sendable(Object value) throws Unfit, ReflectiveOperationException {
        room = MOST_CHARACTERS;
        return encoded(value, MOST_DEPTH);
    }

    private static Object encoded(Object value, int depth) throws Unfit, ReflectiveOperationException {
        if (value instanceof Enum<?> constant) {
            value = constant.name();
        } else if (value instanceof Character || value instanceof CharSequence) {
            value = value.toString();
        } else if (value instanceof Float number) {
            value = Double.valueOf(number.toString());
        } else if (value instanceof Short || value instanceof Byte) {
            value = ((Number) value).intValue();
        }
        boolean plain = value == null || value instanceof String || value instanceof Boolean
                || value instanceof Integer || value instanceof Long || value instanceof Double
                || value instanceof BigInteger;
        room -= plain ? 2 : 12;
        for (char letter : plain ? String.valueOf(value).toCharArray() : new char[0]) {
            room -= letter < ' ' || letter > '~' || letter == '"' || letter == '\\' ? 6 : 1;
        }
        if (room < 0 || (value instanceof BigInteger number && number.bitLength() > MOST_BITS)) {
            throw new Unfit("too large");
        }
        if (plain) {
            return value;
        }
        if (NUMBERS.containsKey(value)) {
            return reference(value);
        }
        if (depth < 0) {
            throw new Unfit("nested too deeply");
        }
        List<Object> parts = new ArrayList<>();
        if (Proxy.isProxyClass(value.getClass()) && Proxy.getInvocationHandler(value) instanceof Asking ours) {
            return Map.of("ours", List.of(ours.number, ""));
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> pair : map.entrySet()) {
                parts.add(Arrays.asList(encoded(pair.getKey(), depth - 1), encoded(pair.getValue(), depth - 1)));
            }
            return Map.of("dict", parts);
        } else if (value instanceof Collection<?> all) {
            for (Object part : all) {
                parts.add(encoded(part, depth - 1));
            }
        } else if (value.getClass().isArray()) {
            for (int at = 0; at < Array.getLength(value); at++) {
                parts.add(encoded(Array.get(value, at), depth - 1));
            }
        } else if (value instanceof Record) {
            for (RecordComponent part : value.getClass().getRecordComponents()) {
                Method accessor = part.getAccessor();
                accessor.setAccessible(true);
                parts.add(encoded(accessor.invoke(value), depth - 1));
            }
        } else {
            return reference(value);
        }
        if (value instanceof Set<?> set) {
            return Map.of("set", parts, "ordered", set.spliterator().hasCharacteristics(Spliterator.ORDERED));
        }
        return parts;
    }

    private static Object reference(Object thing) {
        if (NUMBERS.putIfAbsent(thing, THEIRS.size()) == null) {
            THEIRS.add(thing);
        }
        String name = thing.getClass().isHidden() ? "lambda" : thing.getClass().getSimpleName();
        return Map.of("theirs", List.of(NUMBERS.get(thing), name));
    }

    // From the grader to the type that the student's code declares

    private static Object converted(Object data, Type type) throws Unfit, ReflectiveOperationException {
        Class<?> kind = erased(type);
        Map<?, ?> tagged = data instanceof Map<?, ?> map ? map : Map.of();
        Object parts = data instanceof List ? data : tagged.containsKey("set") ? tagged.get("set") : tagged.get("tuple");
        Object result = data;
        if (parts instanceof List<?> all) {
            result = collection(all, type, tagged.containsKey("set"));
        } else if (tagged.get("dict") instanceof List<?> pairs) {
            Map<Object, Object> map = kind.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>() : new TreeMap<>();
            for (Object pair : Map.class.isAssignableFrom(kind) || kind == Object.class ? pairs : List.of()) {
                map.put(converted(((List<?>) pair).get(0), part(type, 0)), converted(((List<?>) pair).get(1), part(type, 1)));
            }
            result = map;
        } else if (tagged.get("theirs") instanceof List<?> known) {
            result = THEIRS.get((Integer) known.get(0));
        } else if (tagged.get("ours") instanceof List<?> known) {
            Asking asking = new Asking((Integer) known.get(0), ((Map<?, ?>) tagged.get("methods")).keySet());
            if (!kind.isInterface()) {
                throw new Unfit(known.get(1) + " can be taken only as an interface, not as " + kind.getSimpleName());
            }
            result = Proxy.newProxyInstance(kind.getClassLoader(), new Class<?>[] {kind}, asking);
        } else if (data instanceof Number number) {
            result = number(number, kind);
        } else if (data instanceof String text) {
            result = text(text, kind);
        }
        Class<?> boxed = kind.isPrimitive() ? Array.get(Array.newInstance(kind, 1), 0).getClass() : kind;
        if (result == null ? kind.isPrimitive() : !boxed.isInstance(result)) {
            String sort = parts != null ? "a list" : data instanceof String ? "text" : data instanceof Map ? "it" : "" + data;
            throw new Unfit(sort + " does not fit the type " + kind.getSimpleName());
        }
        return result;
    }

    private static Object number(Number number, Class<?> kind) {
        boolean small = number instanceof Integer;
        if (kind == double.class || kind == Double.class) {
            return number.doubleValue();
        } else if (kind == float.class || kind == Float.class) {
            return number.floatValue();
        } else if (small && (kind == long.class || kind == Long.class)) {
            return number.longValue();
        } else if (small && (kind == short.class || kind == Short.class) && number.shortValue() == number.intValue()) {
            return number.shortValue();
        } else if (small && (kind == byte.class || kind == Byte.class) && number.byteValue() == number.intValue()) {
            return number.byteValue();
        }
        return kind == BigInteger.class && !(number instanceof Double) ? new BigInteger(number.toString()) : number;
    }

    private static Object text(String text, Class<?> kind) {
        for (Object constant : kind.isEnum() ? kind.getEnumConstants() : new Object[0]) {
            if (((Enum<?>) constant).name().equalsIgnoreCase(text)) {
                return constant;
            }
        }
        if (text.length() == 1 && (kind == char.class || kind == Character.class)) {
            return text.charAt(0);
        }
        return kind == char[].class ? text.toCharArray() : text.intern(); // as a literal is
    }

    private static Object collection(List<?> parts, Type type, boolean isSet) throws Unfit, ReflectiveOperationException {
        Class<?> kind = erased(type);
        if (kind.isArray()) {
            Type inner = type instanceof GenericArrayType array ? array.getGenericComponentType() : kind.getComponentType();
            Object array = Array.newInstance(kind.getComponentType(), parts.size());
            for (int at = 0; at < parts.size(); at++) {
                Array.set(array, at, converted(parts.get(at), inner));
            }
            return array;
        }
        if (kind.isRecord() && kind.getRecordComponents().length == parts.size()) {
            Class<?>[] types = new Class<?>[parts.size()];
            Object[] values = new Object[parts.size()];
            for (int at = 0; at < parts.size(); at++) {
                types[at] = kind.getRecordComponents()[at].getType();
                values[at] = converted(parts.get(at), kind.getRecordComponents()[at].getGenericType());
            }
            Constructor<?> constructor = kind.getDeclaredConstructor(types);
            constructor.setAccessible(true);
            return constructor.newInstance(values);
        }
        List<Collection<Object>> choices = List.of(isSet ? new LinkedHashSet<>() : new ArrayList<>(),
                new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(), new LinkedHashSet<>(), new TreeSet<>());
        for (Collection<Object> all : choices) {
            if (kind.isInstance(all)) {
                for (Object one : parts) {
                    all.add(converted(one, part(type, 0)));
                }
                return all;
            }
        }
        return parts;
    }

    private static Type part(Type type, int at) {
        boolean known = type instanceof ParameterizedType generic && at < generic.getActualTypeArguments().length;
        Type part = known ? ((ParameterizedType) type).getActualTypeArguments()[at] : Object.class;
        return part instanceof WildcardType wildcard ? wildcard.getUpperBounds()[0] : part;
    }

    private static Class<?> erased(Type type) {
        if (type instanceof GenericArrayType array) {
            return erased(array.getGenericComponentType()).arrayType();
        }
        if (type instanceof java.lang.reflect.TypeVariable<?> variable) {
            return erased(variable.getBounds()[0]);
        }
        return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    }

    /** Stands for something that was handed over, and puts each call of it to the grader. */
    private static final class Asking implements InvocationHandler {
        final int number;
        private final List<String> methods = new ArrayList<>();

        Asking(int number, Set<?> methods) {
            this.number = number;
            for (Object name : methods) {
                this.methods.add(inCamelCase((String) name));
            }
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
            Object[] arguments = given == null ? new Object[0] : given;
            Class<?> home = method.getDeclaringClass();
            if (home == Object.class) {
                return method.getName().equals("equals") ? proxy == arguments[0]
                        : method.getName().equals("hashCode") ? (Object) number : "what the grader handed over";
            }
            if (method.isDefault() && !methods.contains(method.getName())) {
                return home.getClassLoader() == null ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : MethodHandles.privateLookupIn(home, MethodHandles.lookup())
                                .unreflectSpecial(method, home).bindTo(proxy).invokeWithArguments(arguments);
            }
            try {
                String name = methods.contains("") ? "" : method.getName();
                List<?> answer = (List<?>) session.ask(List.of("asks", number, name, sendable(arguments)));
                if (answer.isEmpty()) {
                    throw new Stopped();
                }
                return method.getReturnType() == void.class ? null : converted(answer.get(0), method.getGenericReturnType());
            } catch (Unfit unfit) {
                throw new IllegalArgumentException("in a call of " + method.getName() + ": " + unfit.getMessage());
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
            }
        }
    }
}
