// Package page is the kit that every web page is made with: routes, the
// visitor's session and language, templates in a shared layout, messages, and
// one stylesheet.
//
// A package of pages embeds a [Bundle], adds it and its routes to the [Site],
// and answers each [Request] with [Request.Render] or an error. The kit refuses
// cross-site posts, bounds bodies, and sends a content security policy that
// allows no inline script or style and no framing.
//
// Paths are written from the site's root. [Locale.Link] adds the sub-path under
// which a proxy publishes it.
//
// Of the host it imports only audit, identity and server.
package page
