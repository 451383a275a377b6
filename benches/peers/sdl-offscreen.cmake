# The peers open no window, and SDL refuses to build where a display's headers are only partly installed.
set(SDL_X11 OFF CACHE BOOL "")
set(SDL_WAYLAND OFF CACHE BOOL "")
set(SDL_KMSDRM OFF CACHE BOOL "")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
