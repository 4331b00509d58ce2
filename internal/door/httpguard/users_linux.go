package httpguard

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"
)

// These are the messages of sock_diag(7). Ports and addresses are in network order.
type (
	socketID struct {
		LocalPort, RemotePort [2]byte
		Local, Remote         [16]byte
		Interface             uint32
		Cookie                uint64
	}
	socketQuery struct {
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                [2]byte
		States           uint32
		ID               socketID
	}
	socketReport struct {
		Header      unix.NlMsghdr
		_           [4]byte
		ID          socketID
		_           [3]uint32
		User, Inode uint32
	}
)

var errNoOwner = errors.New("the kernel names no owner of the socket")

// ownerOf returns the user whose TCP socket has these addresses. One that listens has no remote address.
func ownerOf(local, remote netip.AddrPort) (user int, err error) {
	const noCookie = 1<<64 - 1
	query := socketQuery{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, ID: socketID{Cookie: noCookie}}
	if local.Addr().Is4() {
		query.Family = unix.AF_INET
	}
	query.Header = unix.NlMsghdr{Len: uint32(binary.Size(query)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(query.ID.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(query.ID.RemotePort[:], remote.Port())
	copy(query.ID.Local[:], local.Addr().AsSlice())
	copy(query.ID.Remote[:], remote.Addr().AsSlice())

	report, err := askKernel(query)
	if err != nil {
		return 0, err
	}
	// A socket that was closed has no inode, and is reported as root's. For one that is gone,
	// the kernel reports any that listens on its port.
	if report.Header.Type != unix.SOCK_DIAG_BY_FAMILY || report.Inode == 0 || report.ID.RemotePort != query.ID.RemotePort {
		return 0, errNoOwner
	}
	return int(report.User), nil
}

func askKernel(query socketQuery) (report socketReport, err error) {
	kernel, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return report, err
	}
	defer func() { _ = unix.Close(kernel) }() // nothing is left to write

	message, _ := binary.Append(nil, binary.NativeEndian, query) // its size is fixed
	if err := unix.Sendto(kernel, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return report, err
	}
	answer := make([]byte, binary.Size(report))
	if _, _, err := unix.Recvfrom(kernel, answer, unix.MSG_DONTWAIT); err != nil { // it was queued while the query was sent
		return report, err
	}
	_, err = binary.Decode(answer, binary.NativeEndian, &report)
	return report, err
}
