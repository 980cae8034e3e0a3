class Mouse:
    def __init__(self, goal_x, goal_y):
        self.goal = goal_x, goal_y

    def explore(self, x, y, doors):
        raise NotImplementedError

    def race(self, x, y, doors):
        raise NotImplementedError
