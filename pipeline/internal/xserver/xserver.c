// libxcb is loaded at run time and declared here, so that building needs no X11 headers. Wherever x11grab
// works, libavdevice has loaded it already.
#include "xserver.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct Connection Connection;
typedef struct Setup Setup;

// Of these two, only the leading fields are declared.
typedef struct {
    uint32_t root;
} Screen;

typedef struct {
    uint8_t response_type, code;
} Error;

typedef struct {
    Screen *screen;
    int remaining, index;
} ScreenIterator;

typedef struct {
    unsigned sequence;
} Cookie;

typedef struct {
    Connection *(*connect)(const char *display, int *screen);
    int (*connection_has_error)(Connection *);
    void (*disconnect)(Connection *);
    const Setup *(*get_setup)(Connection *);
    ScreenIterator (*setup_roots_iterator)(const Setup *);
    void (*screen_next)(ScreenIterator *);
    Cookie (*get_image)(Connection *, uint8_t format, uint32_t drawable, int16_t x, int16_t y, uint16_t width,
                        uint16_t height, uint32_t planes);
    void *(*get_image_reply)(Connection *, Cookie, Error **);
} Xcb;

enum { Z_PIXMAP = 2, BAD_MATCH = 8 };

static bool load(Xcb *xcb, void *library) {
#define LOAD(name) (xcb->name = dlsym(library, "xcb_" #name))
    return LOAD(connect) && LOAD(connection_has_error) && LOAD(disconnect) && LOAD(get_setup) &&
           LOAD(setup_roots_iterator) && LOAD(screen_next) && LOAD(get_image) && LOAD(get_image_reply);
#undef LOAD
}

// A rootless server keeps no pixels for its root window, and so refuses to give even one. Xwayland's
// extension and the names of its outputs depend on its version, and are the same when it does have a root.
static bool refuses_a_pixel(const Xcb *xcb, Connection *connection, int screen) {
    ScreenIterator screens = xcb->setup_roots_iterator(xcb->get_setup(connection));
    for (; screen > 0 && screens.remaining > 0; screen--) {
        xcb->screen_next(&screens);
    }
    if (screens.remaining == 0) {
        return false;
    }
    Error *error = NULL;
    Cookie request = xcb->get_image(connection, Z_PIXMAP, screens.screen->root, 0, 0, 1, 1, UINT32_MAX);
    free(xcb->get_image_reply(connection, request, &error));
    bool refused = error && error->code == BAD_MATCH;
    free(error);
    return refused;
}

bool gf_is_rootless(const char *display) {
    void *library = dlopen("libxcb.so.1", RTLD_NOW);
    if (!library) {
        return false;
    }
    Xcb xcb;
    bool rootless = false;
    if (load(&xcb, library)) {
        int screen = 0;
        Connection *connection = xcb.connect(display, &screen);
        rootless = !xcb.connection_has_error(connection) && refuses_a_pixel(&xcb, connection, screen);
        xcb.disconnect(connection);
    }
    dlclose(library);
    return rootless;
}
