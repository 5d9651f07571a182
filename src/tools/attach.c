// attach.c: the transport of the attach protocol.
//
// A tool makes the file .attach_pid<pid> and sends SIGQUIT; the VM then listens on
// /tmp/.java_pid<pid>. A request is five NUL-ended strings: the protocol's version, an operation
// and three arguments. The reply is a status, a newline and text. Requests are served one at a
// time, and a client that stalls is dropped.
#include "tools/attach.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/os.h"
#include "jdk/tools.h"
#include "runtime/vm.h"

enum {
    REQUEST_STRINGS = 2 + ATTACH_ARGUMENT_COUNT,
    REQUEST_BYTES = 4 * KB, // the tools send 1024 bytes for an argument at most
    REQUEST_TIMEOUT_MS = 2000,
    REPLY_TIMEOUT_SECONDS = 30, // the reader may be a pager
    BACKLOG = 8,
};

enum status { STATUS_OK = 0, STATUS_ERROR = -1, STATUS_BAD_VERSION = 101 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards these
static int listening_socket = -1;
static bool listener_started;

static struct sockaddr_un socket_address(const char *suffix) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, P_tmpdir "/.java_pid%d%s", getpid(),
             suffix);
    return address;
}

void attach_remove_socket(void) {
    unlink(socket_address("").sun_path);
}

// Tools connect as soon as the name exists, so the socket gets it only once it is ready.
static int open_socket(void) {
    struct sockaddr_un draft = socket_address(".tmp");
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0) return -1;
    unlink(draft.sun_path);
    if (bind(listener, (struct sockaddr *)&draft, sizeof draft) == 0 &&
        listen(listener, BACKLOG) == 0 && chmod(draft.sun_path, 0600) == 0 &&
        chown(draft.sun_path, geteuid(), getegid()) == 0 &&
        rename(draft.sun_path, socket_address("").sun_path) == 0)
        return listener;
    LOG_WARNING(&vm.log, ATTACH, "Cannot listen on %s: %s", draft.sun_path, strerror(errno));
    unlink(draft.sun_path);
    close(listener);
    return -1;
}

static bool is_trusted(int client) {
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    return getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 &&
           (peer.uid == 0 || (peer.uid == geteuid() && peer.gid == getegid()));
}

struct request {
    char bytes[REQUEST_BYTES];
    const char *strings[REQUEST_STRINGS];
};

static bool read_request(int client, struct request *request) {
    int64_t deadline_ms = os_monotonic_ns() / NS_PER_MS + REQUEST_TIMEOUT_MS;
    size_t length = 0, start = 0;
    for (unsigned count = 0; count < REQUEST_STRINGS;) {
        const char *end = memchr(request->bytes + start, '\0', length - start);
        if (end) {
            request->strings[count++] = request->bytes + start;
            start = (size_t)(end + 1 - request->bytes);
            continue;
        }
        struct pollfd readable = {.fd = client, .events = POLLIN};
        if (TEMP_FAILURE_RETRY(
                poll(&readable, 1, (int)MAX(deadline_ms - os_monotonic_ns() / NS_PER_MS, 0))) <= 0)
            return false;
        ssize_t got = read(client, request->bytes + length, REQUEST_BYTES - length);
        if (got <= 0) return false;
        length += (size_t)got;
    }
    return true;
}

static void send_reply(int client, enum status status, const struct text *reply) {
    struct timeval timeout = {.tv_sec = REPLY_TIMEOUT_SECONDS};
    setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (dprintf(client, "%d\n", status) > 0) os_write_all(client, reply->bytes, reply->length);
}

// The caller is in a safe region.
static void serve(struct thread *thread, int client) {
    struct request request;
    if (!is_trusted(client) || !read_request(client, &request)) return;
    AUTO_TEXT reply = {0};
    enum status status = STATUS_BAD_VERSION;
    if (!strcmp(request.strings[0], "1")) {
        thread_leave_safe(thread);
        bool done = attach_perform(thread, request.strings[1], request.strings + 2, &reply);
        status = done ? STATUS_OK : STATUS_ERROR;
        thread_enter_safe(thread);
    }
    send_reply(client, status, &reply);
}

static int reopen_socket(void) {
    LOCK_SCOPE(&lock);
    if (listening_socket >= 0) close(listening_socket);
    listening_socket = open_socket();
    listener_started = listening_socket >= 0;
    return listening_socket;
}

static void listen_for_tools(struct thread *thread) {
    thread_enter_safe(thread);
    for (int listener = reopen_socket(); listener >= 0;) {
        int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (client >= 0) {
            serve(thread, client);
            close(client);
        } else if (errno != EINTR && errno != ECONNABORTED) {
            // Only EINVAL is attach_listen's doing; a lack of descriptors may pass.
            if (errno == EINVAL)
                listener = reopen_socket();
            else
                sleep(1);
        }
    }
    thread_leave_safe(thread);
}

// Returns whether the caller is to start the thread.
static bool claim_or_wake_listener(void) {
    LOCK_SCOPE(&lock);
    if (!listener_started) return listener_started = true;
    if (listening_socket >= 0 && access(socket_address("").sun_path, F_OK) != 0)
        shutdown(listening_socket, SHUT_RDWR);
    return false;
}

void attach_listen(struct thread *thread) {
    if (!claim_or_wake_listener()) return;
    if (thread_start_service(thread, "Attach Listener", listen_for_tools)) return;
    thread->exception = NULL;
    LOCK_SCOPE(&lock);
    listener_started = false;
}

static bool has_trigger_file(const char *directory) {
    AUTO_FREE char *path = xformat("%s/.attach_pid%d", directory, getpid());
    struct stat status;
    return stat(path, &status) == 0 && (status.st_uid == 0 || status.st_uid == geteuid());
}

bool attach_answer_signal(struct thread *thread) {
    if (vm.flags.DisableAttachMechanism || !(has_trigger_file(".") || has_trigger_file(P_tmpdir)))
        return false;
    attach_listen(thread);
    return true;
}
