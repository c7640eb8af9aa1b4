"""What turns texts into answers."""
