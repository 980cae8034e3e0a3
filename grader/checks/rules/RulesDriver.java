package mazegrader.drivers;

/** Nothing: a rule runs none of the student's code. */
final class RulesDriver {}
