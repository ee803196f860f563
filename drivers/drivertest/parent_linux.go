package drivertest

import "syscall"

// endWithParent keeps a test that crashes from leaving its servers running.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
