package av

/*
#cgo LDFLAGS: -ldl
#include <sys/types.h>
#include "files.h"
#include "filter_input.h"
#include "manifest.h"
#include "mux_answer.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"github.com/gofilter/gofilter/internal/gate"
)

// GateFiles has libav's files pass the gate of the Scope that claims the call. It is needed once, and can be repeated.
var GateFiles = sync.OnceValue(func() error {
	importTables.Lock()
	defer importTables.Unlock()
	C.gf_manifest_install()
	C.gf_answer_install()
	C.gf_filter_input_install()
	if !C.gf_files_install() {
		return errors.New("libav's files cannot be checked; gofilter needs libav as shared libraries")
	}
	return nil
})

var gatedFiles sync.Map // from a descriptor that libav holds to its *gate.File

// systemResult turns a failure into a negative errno. The gate remembers what that leaves out. After EINVAL,
// no muxer tries again.
func systemResult(value int, err error) C.int {
	if errno, is := errors.AsType[syscall.Errno](err); is {
		return -C.int(errno)
	}
	if err != nil {
		return -C.int(syscall.EINVAL)
	}
	return C.int(value)
}

// changesFile is false for a device that is opened to be steered, as a camera is.
func changesFile(path string, flags int) bool {
	if flags&os.O_CREATE != 0 || flags&(syscall.O_ACCMODE|os.O_TRUNC) == os.O_RDONLY {
		return flags&os.O_CREATE != 0
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

//export gfOpenFile
func gfOpenFile(owner C.uintptr_t, cPath *C.char, flags C.int, mode C.mode_t) C.int {
	access, path := claimOf(owner).access, C.GoString(cPath)
	var err error
	switch {
	case access == nil:
	case access.Err() != nil:
		return systemResult(0, syscall.EINVAL)
	case changesFile(path, int(flags)):
		file, err := access.Create(path, int(flags))
		if err != nil {
			return systemResult(0, err)
		}
		gatedFiles.Store(C.int(file.Descriptor()), file)
		return C.int(file.Descriptor())
	default:
		if path, err = access.Reading(path); err != nil {
			return systemResult(0, err)
		}
	}
	return systemResult(syscall.Open(path, int(flags), uint32(mode)))
}

//export gfIsGatedFile
func gfIsGatedFile(descriptor C.int) C.bool {
	_, found := gatedFiles.Load(descriptor)
	return C.bool(found)
}

// isInherited picks out what libav reaches by a name such as pipe:1 from its devices and its scratch files.
func isInherited(descriptor int) bool {
	var status syscall.Stat_t
	if syscall.Fstat(descriptor, &status) != nil {
		return false
	}
	kind := status.Mode & syscall.S_IFMT
	return descriptor <= syscall.Stderr || kind == syscall.S_IFIFO || kind == syscall.S_IFREG && status.Nlink > 0
}

//export gfWriteFile
func gfWriteFile(owner C.uintptr_t, descriptor C.int, data unsafe.Pointer, size C.size_t, result *C.ssize_t) C.bool {
	var file *gate.File
	if opened, found := gatedFiles.Load(descriptor); found {
		file = opened.(*gate.File)
	} else if access := claimOf(owner).access; access != nil && isInherited(int(descriptor)) {
		var err error
		if file, err = access.Borrow(fmt.Sprint("pipe:", descriptor), int(descriptor)); err != nil {
			*result = C.ssize_t(systemResult(0, err))
			return true
		}
		defer file.Close()
	}
	if file != nil {
		*result = C.ssize_t(systemResult(file.Write(unsafe.Slice((*byte)(data), size))))
	}
	return file != nil
}

//export gfCloseFile
func gfCloseFile(descriptor C.int) C.int {
	file, found := gatedFiles.LoadAndDelete(descriptor)
	if !found {
		return systemResult(0, syscall.EBADF)
	}
	return systemResult(0, file.(*gate.File).Close())
}

//export gfRenameFile
func gfRenameFile(owner C.uintptr_t, from, to *C.char) C.int {
	if access := claimOf(owner).access; access != nil {
		return systemResult(0, access.Rename(C.GoString(from), C.GoString(to)))
	}
	return systemResult(0, syscall.Rename(C.GoString(from), C.GoString(to)))
}

//export gfRemoveFile
func gfRemoveFile(owner C.uintptr_t, path *C.char) C.int {
	if access := claimOf(owner).access; access != nil {
		return systemResult(0, access.Remove(C.GoString(path)))
	}
	return systemResult(0, syscall.Unlink(C.GoString(path)))
}

//export gfDivertsFiles
func gfDivertsFiles(owner C.uintptr_t) C.bool {
	access := claimOf(owner).access
	return C.bool(access != nil && access.Diverts())
}

//export gfNoteScratchFile
func gfNoteScratchFile(owner C.uintptr_t, path *C.char) {
	if access := claimOf(owner).access; access != nil {
		access.NoteScratch(C.GoString(path))
	}
}
