#define _GNU_SOURCE
#include "mux_answer.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/socket.h>

#include "redirect.h"

static _Thread_local gf_answer *current_answer;

static ssize_t (*gnutls_read)(void *session, void *data, size_t size);
static int (*openssl_read)(void *session, void *data, int size);

// The plain text of TLS takes the place of what was received for it, which lies beyond kept.
static ssize_t overhear(int kept, const void *data, ssize_t count) {
    gf_answer *answer = current_answer;
    if (answer && count > 0) {
        int taken = FFMIN(count, (ssize_t)sizeof answer->text - kept);
        memcpy(answer->text + kept, data, taken);
        answer->length = kept + taken;
    }
    return count;
}

static int heard(void) {
    return current_answer ? current_answer->length : 0;
}

static ssize_t overheard_recv(int socket, void *data, size_t size, int flags) {
    return overhear(heard(), data, recv(socket, data, size, flags));
}

static ssize_t overheard_gnutls(void *session, void *data, size_t size) {
    int kept = heard();
    return overhear(kept, data, gnutls_read(session, data, size));
}

static int overheard_openssl(void *session, void *data, int size) {
    int kept = heard();
    return overhear(kept, data, openssl_read(session, data, size));
}

void gf_answer_install(void) {
    gf_redirect("libavformat", &(gf_redirection){"recv", overheard_recv}, 1);
    if ((gnutls_read = dlsym(RTLD_DEFAULT, "gnutls_record_recv"))) {
        gf_redirect("libavformat", &(gf_redirection){"gnutls_record_recv", overheard_gnutls}, 1);
    }
    if ((openssl_read = dlsym(RTLD_DEFAULT, "SSL_read"))) {
        gf_redirect("libavformat", &(gf_redirection){"SSL_read", overheard_openssl}, 1);
    }
}

static int64_t option_of(AVIOContext *io, const char *name) {
    int64_t value = 0;
    av_opt_get_int(io, name, AV_OPT_SEARCH_CHILDREN, &value);
    return value;
}

bool gf_answer_ask(AVIOContext *io) {
    static const unsigned char last_chunk[] = "0\r\n\r\n";
    avio_flush(io);
    if (io->error < 0 || !option_of(io, "chunked_post") || option_of(io, "listen")) {
        return false;
    }
    // From here on the protocol passes bytes on as they are, and sends no last chunk of its own.
    av_opt_set_int(io, "chunked_post", 0, AV_OPT_SEARCH_CHILDREN);
    avio_write(io, last_chunk, sizeof last_chunk - 1);
    avio_flush(io);
    return io->error >= 0;
}

bool gf_answer_read(AVIOContext *io, gf_answer *answer) {
    uint8_t unwanted[sizeof answer->text];
    current_answer = answer;
    int count = io->read_packet(io->opaque, unwanted, sizeof unwanted);
    current_answer = NULL;
    return count > 0 && answer->length < (int)sizeof answer->text;
}
