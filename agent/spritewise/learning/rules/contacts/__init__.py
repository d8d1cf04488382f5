"""What contacts do, found by searching over theories and replaying cases."""
