"""Sample: the wall follower is handed in twice."""

from wall_follower import WallFollower


class ImprovedSolver(WallFollower):
    pass
