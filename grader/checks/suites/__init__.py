"""What pytest, JUnit and program checks share: choosing, weighing, hiding and handing out."""
