//go:build unix && !linux

package osfile

import "os"

func copyAttributes(*os.File, string) (acl map[string][]byte, known bool) { return nil, true }

func setACL(*os.File, map[string][]byte) bool { return true }

func checkAttributes(string, string) error { return nil }

func overridesOwners() bool { return os.Geteuid() == 0 }
