#define _GNU_SOURCE
#include "manifest.h"

#include <dlfcn.h>

#include "log.h"
#include "redirect.h"

enum { XML_PARSE_NOERROR = 1 << 5, XML_PARSE_NOWARNING = 1 << 6 };

static void *(*read_xml)(const char *text, int size, const char *url, const char *encoding, int options);

static void *read_xml_quietly(const char *text, int size, const char *url, const char *encoding,
                              int options) {
    int quiet = gf_log_owner() ? XML_PARSE_NOERROR | XML_PARSE_NOWARNING : 0;
    return read_xml(text, size, url, encoding, options | quiet);
}

void gf_manifest_install(void) {
    const gf_redirection quietly = {"xmlReadMemory", read_xml_quietly};
    if ((read_xml = dlsym(RTLD_DEFAULT, quietly.symbol))) {
        gf_redirect("libavformat", &quietly, 1);
    }
}
