//go:build !linux

package httpguard

import (
	"errors"
	"net/netip"
)

func ownerOf(_, _ netip.AddrPort) (int, error) { return 0, errors.New("that needs Linux") }
