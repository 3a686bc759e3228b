package daemon

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// systemID is the hardware's UUID, from gethostuuid(2).
func systemID() string {
	var id [16]byte
	wait := syscall.Timespec{Sec: 1}
	_, _, errno := syscall.Syscall(syscall.SYS_GETHOSTUUID, uintptr(unsafe.Pointer(&id)), uintptr(unsafe.Pointer(&wait)), 0)
	if errno != 0 {
		return ""
	}
	return string(id[:])
}

func peerOf(fd int) (peer, error) {
	cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return peer{}, err
	}
	pid, _ := unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID) // It fails once the peer has hung up.
	return peer{uid: int(cred.Uid), pid: max(pid, 0)}, nil
}

func keepName() {}

func scopeCommand() []string { return nil }
