#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "core/call.h"
#include "core/counters.h"

namespace sim {

// An opaque value of the API: a pointer to callers, a serial number here.
using Handle = void *;

// Never repeats, so a stale handle, or one of another kind, is always noticed.
inline Handle next_handle() {
    static uintptr_t last = 0x1000;
    return reinterpret_cast<Handle>(++last);
}

// The live objects of one kind. Queued work may share an object beyond its handle's life.
template <class T, int error_code = INVALID_HANDLE> class Handles {
  public:
    Handle add(T object) {
        Handle handle = next_handle();
        objects[handle] = std::make_shared<T>(std::move(object));
        count(LIVE_HANDLES);
        return handle;
    }

    T *find(Handle handle) const {
        auto found = objects.find(handle);
        return found == objects.end() ? nullptr : found->second.get();
    }

    const std::shared_ptr<T> &share(Handle handle) const {
        auto found = objects.find(handle);
        require(found != objects.end(), error_code, "the handle is unknown or was destroyed");
        return found->second;
    }

    T &operator[](Handle handle) const {
        return *share(handle);
    }

    void remove(Handle handle) {
        share(handle);
        objects.erase(handle);
        count(LIVE_HANDLES, -1);
    }

    void clear() {
        count(LIVE_HANDLES, -static_cast<int64_t>(objects.size()));
        objects.clear();
    }

    size_t size() const {
        return objects.size();
    }

    auto begin() const {
        return objects.begin();
    }

    auto end() const {
        return objects.end();
    }

  private:
    std::map<Handle, std::shared_ptr<T>> objects;
};

} // namespace sim
