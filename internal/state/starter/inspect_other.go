//go:build !linux && !darwin && !windows

package starter

import "errors"

func inspect(int) (process, error) { return process{}, errors.ErrUnsupported }

func scope() string { return "" }
