package page

// LogError records the failure of a part of a page, where the rest is still shown.
func (r *Request) LogError(err error) {
	if r.Context().Err() == nil {
		r.site.opts.Logger.Error("a part of a page failed", "path", r.URL.Path, "error", err)
	}
}
