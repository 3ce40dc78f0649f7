"""Pre-register, run and resume studies on real models. The command line is the public interface."""
