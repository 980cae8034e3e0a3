import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Maps the whole maze depth first, then floods the map from the goal. */
public class Mouse {
    private static final Map<String, String> BACK = Map.of("N", "S", "E", "W", "S", "N", "W", "E");

    private record Spot(int x, int y) {
        Spot beside(String way) {
            return switch (way) {
                case "N" -> new Spot(x, y + 1);
                case "E" -> new Spot(x + 1, y);
                case "S" -> new Spot(x, y - 1);
                default -> new Spot(x - 1, y);
            };
        }
    }

    private final Spot goal;
    private final Map<Spot, String> known = new HashMap<>();
    private final Deque<String> trail = new ArrayDeque<>();
    private final Map<Spot, String> homeward = new HashMap<>();

    public Mouse(int goalX, int goalY) {
        goal = new Spot(goalX, goalY);
    }

    public String explore(int x, int y, String doors) {
        Spot here = new Spot(x, y);
        known.put(here, doors);
        for (String way : doors.split("")) {
            if (!known.containsKey(here.beside(way))) {
                trail.push(way);
                return way;
            }
        }
        return trail.isEmpty() ? null : BACK.get(trail.pop());
    }

    public String race(int x, int y, String doors) {
        if (homeward.isEmpty()) {
            homeward.put(goal, null);
            Deque<Spot> waiting = new ArrayDeque<>();
            waiting.add(goal);
            while (!waiting.isEmpty()) {
                Spot spot = waiting.remove();
                for (String way : known.get(spot).split("")) {
                    if (!homeward.containsKey(spot.beside(way))) {
                        homeward.put(spot.beside(way), BACK.get(way));
                        waiting.add(spot.beside(way));
                    }
                }
            }
        }
        return homeward.get(new Spot(x, y));
    }
}
