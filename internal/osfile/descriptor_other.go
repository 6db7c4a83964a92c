//go:build !linux

package osfile

// describeLink finds no descriptors: only Linux shows them as links.
func describeLink(string, string) (descriptor, appending bool) { return false, false }
