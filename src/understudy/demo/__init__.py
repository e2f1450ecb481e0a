"""The bundled expense application, and the story that `understudy demo` tells on it."""
