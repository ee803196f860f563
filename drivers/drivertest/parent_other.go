//go:build !linux

package drivertest

import "syscall"

func endWithParent(*syscall.SysProcAttr) {}
