package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/mux"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/telemetry"
	"cellarer/sdk/abi"
)

// transferTimeout is how long a client may take to send a request, and again to take its answer.
const transferTimeout = time.Minute

// maxHeaderBytes bounds a request's address and headers together.
const maxHeaderBytes = 64 << 10

// HTTPOptions say how the server is reached.
type HTTPOptions struct {
	// PublicURL is where clients find the server, if a proxy stands before it.
	PublicURL string
	// Hosts are names that requests may be addressed to, beside PublicURL's,
	// localhost and IP addresses.
	Hosts []string
	// Origins are web sites whose pages may call the server, beside its own.
	Origins []string
	// Proxies are the peers whose X-Forwarded-For header is believed.
	Proxies identity.Networks
	// MetricsToken, if set, opens /metrics, where the server has metrics.
	MetricsToken string
	// Pages, if set, gets a browser's GET of /DATABASE, and every request that is
	// for no other endpoint. See [VisitOf].
	Pages http.Handler
	// Load replaces [DefaultLoad].
	Load *Load
}

// HTTP is the server's face on a network.
type HTTP struct {
	server *Server
	sites  *sites
	// public has no URL unless a proxy stands before the server.
	public  Visit
	pages   http.Handler
	proxies identity.Networks
	router  *mux.Router
	mcp     *mcpEndpoint
	queues  queues
	// metricsToken is empty if the metrics are served only by ServeMetrics.
	metricsToken string
	// stopping ends when Serve is told to stop.
	stopping context.Context
	stop     context.CancelFunc
}

// HTTP checks the options and lays out the routes.
func (s *Server) HTTP(opts HTTPOptions) (*HTTP, error) {
	sites, err := newSites(opts)
	if err != nil {
		return nil, err
	}
	h := &HTTP{server: s, sites: sites, public: VisitAt(opts.PublicURL), proxies: opts.Proxies, pages: opts.Pages, mcp: newMCPEndpoint(s), metricsToken: opts.MetricsToken}
	h.stopping, h.stop = context.WithCancel(context.Background())
	h.queues = newQueues(cmp.Or(opts.Load, &DefaultLoad))
	context.AfterFunc(h.stopping, h.queues.stop)
	s.opts.Metrics.WatchWaiting(h.waiting)
	h.router = h.routes()
	return h, nil
}

func (h *HTTP) routes() *mux.Router {
	// Cleaning a path answers with a redirect, which turns a POST into a GET.
	r := mux.NewRouter().SkipClean(true)
	r.Handle("/healthz", h.handle(h.serveHealth))
	r.Handle("/readyz", h.handle(h.serveReadiness))
	if h.metricsToken != "" && h.server.opts.Metrics != nil {
		r.Handle("/metrics", h.handle(h.serveMetrics))
	}
	h.routeOAuth(r)
	r.Handle("/api.aspx", h.guard(h.serveMCP))
	r.Handle("/{database}/api.aspx", h.guard(h.serveMCP))
	r.Handle("/{database}"+oauth.SignedInPath+"{slash:/?}", h.guard(h.serveMCP))
	r.Handle("/{database}/api/openapi.json", h.guard(h.serveOpenAPI))
	r.Handle("/{database}/api/me", h.guard(h.serveMe)).Methods(http.MethodGet)
	r.Handle("/{database}/api/{tool}", h.guard(h.serveAPI))
	r.MatcherFunc(h.forPages).Handler(h.handle(h.servePages))
	r.Handle("/{database}", h.guard(h.serveMCP))
	r.Handle("/{database}/", h.guard(h.serveMCP))
	r.NotFoundHandler = h.handle(func(http.ResponseWriter, *http.Request) error { return errNoPath })
	return r
}

var errNoPath = abi.Errorf(abi.CodeNotFound, "nothing is served at this path").WithHint("a database's MCP endpoint is /DATABASE")

// endpoint answers a request, or returns an error having written nothing.
type endpoint func(http.ResponseWriter, *http.Request) error

func (h *HTTP) handle(serve endpoint) http.Handler {
	safely := func(w http.ResponseWriter, r *http.Request) (err error) {
		defer recoverAs(&err)
		return serve(w, r)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := safely(w, r); err != nil {
			h.fail(w, r, err)
		}
	})
}

// Serve answers requests until ctx ends. It then lets the calls in flight
// finish, which their deadline bounds.
func (h *HTTP) Serve(ctx context.Context, listener net.Listener) error {
	return h.serve(ctx, listener, telemetry.Observe(h.router, h.server.opts.Metrics, h.server.opts.Tracer))
}

func (h *HTTP) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	opts := h.server.opts
	server := &http.Server{
		Handler:           handler,
		ErrorLog:          slog.NewLogLogger(opts.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      opts.CallTimeout + 2*transferTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		h.stop()
		return err
	case <-ctx.Done():
		h.stop()
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), opts.CallTimeout+time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func (h *HTTP) serveHealth(w http.ResponseWriter, _ *http.Request) error {
	writeJSON(w, http.StatusOK, []byte(`{"status":"ok"}`))
	return nil
}

// serveReadiness depends on the catalog alone. One database that is down is no
// reason to take the others out of service.
func (h *HTTP) serveReadiness(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if _, err := h.server.opts.Catalog.Version(ctx); err != nil {
		h.server.opts.Logger.Error("the catalog does not answer", "error", err)
		return abi.Errorf(abi.CodeUnavailable, "the catalog does not answer").WithHint("the cause is in the server's log")
	}
	return h.serveHealth(w, r)
}

func requireMethod(w http.ResponseWriter, r *http.Request, method string) error {
	if r.Method == method {
		return nil
	}
	w.Header().Set("Allow", method)
	return &statusError{http.StatusMethodNotAllowed, abi.Errorf(abi.CodeInvalid, "this path takes only %s requests", method)}
}
