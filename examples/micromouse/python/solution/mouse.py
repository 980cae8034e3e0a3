"""Maps the whole maze depth first, then floods the map from the goal."""

STEPS = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}
BACK = {"N": "S", "E": "W", "S": "N", "W": "E"}


def beside(spot, way):
    return spot[0] + STEPS[way][0], spot[1] + STEPS[way][1]


class Mouse:
    def __init__(self, goal_x, goal_y):
        self.goal = goal_x, goal_y
        self.doors = {}
        self.trail = []
        self.homeward = {}

    def explore(self, x, y, doors):
        self.doors[x, y] = doors
        for way in doors:
            if beside((x, y), way) not in self.doors:
                self.trail.append(way)
                return way
        return BACK[self.trail.pop()] if self.trail else None

    def race(self, x, y, doors):
        if not self.homeward:
            self.homeward[self.goal] = None
            waiting = [self.goal]
            for spot in waiting:
                for way in self.doors[spot]:
                    if beside(spot, way) not in self.homeward:
                        self.homeward[beside(spot, way)] = BACK[way]
                        waiting.append(beside(spot, way))
        return self.homeward[x, y]
