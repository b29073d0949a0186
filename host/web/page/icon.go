package page

import "html/template"

// icons are strokes on a grid of 24 by 24.
var icons = map[string]string{
	"alert":    "M12 4 2.5 20h19zM12 10v4M12 17v.1",
	"app":      "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
	"back":     "M19 12H5M11 6l-6 6 6 6",
	"board":    "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z",
	"book":     "M12 6C10 4.5 7 4.5 3 5v13c4-.5 7-.5 9 1.5 2-2 5-2 9-1.5V5c-4-.5-7-.5-9 1v13",
	"calendar": "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
	"chart":    "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
	"check":    "m5 12.5 4.5 4.5L19 7",
	"clip":     "M17 8v8a5 5 0 0 1-10 0V6.5a3.25 3.25 0 0 1 6.5 0V16a1.5 1.5 0 0 1-3 0V8",
	"close":    "m6 6 12 12M18 6 6 18",
	"copy":     "M9 9h11v11H9zM15 5.5V4H4v11h1.5",
	"database": "M5 6c0-4 14-4 14 0S5 10 5 6v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0",
	"down":     "m6 9 6 6 6-6",
	"download": "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M4 17v3h16v-3",
	"edit":     "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
	"external": "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
	"eye":      "M2.5 12C7 3.5 17 3.5 21.5 12 17 20.5 7 20.5 2.5 12zM9.5 12a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0",
	"file":     "M6 3h8l5 5v13H6zM13.5 3v5.5H19",
	"filter":   "M4 5h16l-6 7.5V19l-4-2v-4.5z",
	"folder":   "M3 5h6l2 2.5h10V19H3z",
	"form":     "M5 3h14v18H5zM9 8h6M9 12h6M9 16h3",
	"globe":    "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
	"history":  "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4.5l3 1.5",
	"home":     "m3 11 9-7.5 9 7.5M5.5 9.5V20h4.5v-6h4v6h4.5V9.5",
	"image":    "M4 4h16v16H4zM4 17l5-5 4 4 2.5-2.5L20 18M15 8.5v.1",
	"info":     "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 11v5.5M12 7.5v.1",
	"key":      "M3.5 16a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M11.3 12.7 20 4M17 7l3 3M14.3 9.7l2 2",
	"left":     "m15 6-6 6 6 6",
	"link":     "m9 15 6-6M11 6.5l1-1a4.6 4.6 0 0 1 6.5 6.5l-1 1M13 17.5l-1 1A4.6 4.6 0 0 1 5.5 12l1-1",
	"list":     "M9 6h11M9 12h11M9 18h11M4.5 6v.1M4.5 12v.1M4.5 18v.1",
	"lock":     "M5 10.5h14V20H5zM8 10.5V8a4 4 0 0 1 8 0v2.5M12 14.5V16",
	"menu":     "M4 6h16M4 12h16M4 18h16",
	"more":     "M4 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0M11 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0M18 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0",
	"play":     "M7 4.5v15L19 12z",
	"plug":     "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
	"plus":     "M12 5v14M5 12h14",
	"right":    "m9 6 6 6-6 6",
	"search":   "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.3 15.3 20 20",
	"server":   "M4 4h16v6.5H4zM4 13.5h16V20H4zM7.5 7.2v.1M7.5 16.7v.1",
	"settings": "M4 7h9M18 7h2M4 17h2M11 17h9M13 7a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M6 17a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0",
	"share":    "M12 15V4M8 7.5l4-4 4 4M7 11H5v9h14v-9h-2",
	"shield":   "M12 3 4.5 6v6c0 4 3 7.5 7.5 9 4.5-1.5 7.5-5 7.5-9V6zM9 12l2 2 4-4",
	"signout":  "M10 4H4v16h6M9.5 12H20M16 8l4 4-4 4",
	"table":    "M3 5h18v14H3zM3 10h18M3 14.5h18M9 10v9",
	"trash":    "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
	"undo":     "M9 5 4 10l5 5M4 10h11a4.75 4.75 0 0 1 0 9.5h-3",
	"up":       "m6 15 6-6 6 6",
	"upload":   "M12 16V5M7.5 9 12 4.5 16.5 9M4 17v3h16v-3",
	"user":     "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4.5 20.5c1-7.3 14-7.3 15 0",
	"users":    "M5.5 8.5a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M2.5 20c.5-6.7 12.5-6.7 13 0M16 5.3a3.5 3.5 0 0 1 0 6.4M18 15.3c2 .7 3.3 2.3 3.5 4.7",
}

// Icon draws an icon that screen readers skip, and nothing for a name that it does not know.
func Icon(name string) template.HTML {
	if icons[name] == "" {
		return ""
	}
	return template.HTML(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + icons[name] + `"/></svg>`)
}
