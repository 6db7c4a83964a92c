package reload

// Poll looks for a new file once, as the polling does.
func (h *Handle[F]) Poll() error { return h.reloadIfChanged() }
