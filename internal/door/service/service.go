// Package service answers the HTTP API of openapi.yaml, and serves the console. It
// translates requests into calls on a Guard, and decides nothing.
package service

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/httpguard"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/state/session"
	"github.com/vouchgate/vouchgate/ledger"
	"github.com/vouchgate/vouchgate/policy"
)

const (
	headerTimeout = 10 * time.Second
	readTimeout   = time.Minute
	workTimeout   = 2 * time.Minute
	writeTimeout  = readTimeout + workTimeout + time.Minute
	drainTimeout  = 30 * time.Second
	checkInterval = time.Second
	sweepInterval = time.Minute
	maxHeaders    = 32 << 10
)

// Config is what a [Service] runs on.
type Config struct {
	// Load reads the policy, and returns it with the plug-ins that it needs. It is
	// called at the start and at each reload.
	Load func() (*policy.Policy, []vouchgate.Option, error)
	// Storage is nil for the playground alone, which takes no token.
	Storage *Storage
	Callers []Caller
	Access  httpguard.Access
	// MaxBody is in bytes. Rate is requests a second, of one caller or, in the
	// playground, one address.
	MaxBody int64
	Rate    float64
	Log     *slog.Logger
}

// Storage is the ledger and the sessions.
type Storage struct {
	Sink   vouchgate.OutcomeSink
	Ledger ledger.Source
	// Sign brings the checkpoint up to date, and reports what went wrong since it last did.
	Sign func() error
	// RolledBack is [ledger.Shared.RolledBack], or nil for files, whose writer restarts the ledger.
	RolledBack func(context.Context) (*ledger.TamperError, error)
	LedgerKey  *ledger.Key
	Sessions   session.Store
}

// Service is an [http.Handler].
type Service struct {
	Config
	mux     *http.ServeMux
	metrics metrics
	admission
	sessions *lru.Cache[session.ID, *cachedSession]
	// sessionRoom is maxStored, except in tests.
	sessionRoom int64
	// readers bounds the ledger's readings, so that they cannot starve decisions.
	readers chan struct{}
	pager   *ledger.Pager

	reloading sync.Mutex
	inForce   atomic.Pointer[guards]
	ready     atomic.Bool
	// unrecorded counts the records that the ledger did not take.
	unrecorded atomic.Int64
}

// guards are what one policy makes. A request keeps those that it started with.
type guards struct {
	policy *policy.Policy
	guard  *vouchgate.Guard
	// playground records nothing and asks no judge.
	playground *vouchgate.Guard
}

// New loads the policy and returns a Service.
func New(config Config) (*Service, error) {
	s := &Service{Config: config, mux: http.NewServeMux(), readers: make(chan struct{}, maxReaders), sessionRoom: maxStored}
	s.sessions = lru.New[session.ID, *cachedSession](maxCached)
	s.prepare(&config)
	if s.Storage != nil {
		s.pager = ledger.NewPager(s.Storage.Ledger, s.Storage.LedgerKey)
	}
	if err := s.load(); err != nil {
		return nil, err
	}
	s.addRoutes()
	s.ready.Store(true)
	return s, nil
}

func (s *Service) load() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	p, options, err := s.Load()
	if err != nil {
		return err
	}
	e, unjudged := &guards{policy: p}, *p
	unjudged.Review = policy.Review{}
	e.playground, err = vouchgate.New(append(options, vouchgate.WithPolicy(&unjudged))...)
	if err == nil && s.Storage != nil {
		options = append(options, vouchgate.WithAudit(s.Storage.Sink), vouchgate.WithAudit(&s.metrics), vouchgate.WithAuditErrorHandler(s.noteUnrecorded))
		options = append(options, vouchgate.WithRemedies())
		e.guard, err = vouchgate.New(append(options, vouchgate.WithPolicy(p))...)
	}
	if err != nil {
		return err
	}
	if old := s.inForce.Swap(e); old != nil && old.policy.Ledger != p.Ledger {
		s.Log.Warn("the policy's ledger settings apply from the next start")
	}
	return nil
}

// Reload reads the policy again. If that fails, the old one stays in force.
func (s *Service) Reload() error {
	if err := s.load(); err != nil {
		s.metrics.failedReloads.Add(1)
		s.Log.Error("the new policy was refused, and the old one stays in force", "error", err)
		return err
	}
	s.Log.Info("the policy was reloaded", "policy_sha256", s.inForce.Load().policy.SHA256())
	return nil
}

// noteUnrecorded logs the failure, but not at the rate of the requests that meet it.
func (s *Service) noteUnrecorded(err error) {
	s.unrecorded.Add(1)
	if s.complaints.Allow() {
		s.Log.Error("a record was not written", "error", err)
	}
}

// Serve answers on socket until ctx is done, and then lets the requests that are under
// way finish. With a nil secure it speaks plain HTTP.
func (s *Service) Serve(ctx context.Context, socket net.Listener, secure *tls.Config) error {
	server := &http.Server{
		Handler: s, TLSConfig: secure, MaxHeaderBytes: maxHeaders, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: 2 * time.Minute,
	}
	ctx, cancel := context.WithCancel(ctx)
	var maintaining sync.WaitGroup
	defer maintaining.Wait()
	defer cancel()
	if s.Storage != nil {
		s.checkStorage(ctx) // so that no probe finds it ready on a ledger that takes no record
	}
	maintaining.Go(func() {
		s.maintain(ctx)
		s.ready.Store(false)
		s.Log.Info("shutting down")
	})
	cutOff, err := httpguard.Serve(ctx, server, socket, drainTimeout)
	if cutOff {
		s.Log.Warn("requests were cut off", "after", drainTimeout.String())
	}
	return err
}

// maintain watches the storage until ctx is done.
func (s *Service) maintain(ctx context.Context) {
	if s.Storage == nil {
		<-ctx.Done()
		return
	}
	check, sweep := time.Tick(checkInterval), time.Tick(sweepInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-check:
			s.checkStorage(ctx)
		case <-sweep:
			if err := s.Storage.Sessions.Sweep(ctx); err != nil {
				s.Log.Error("expired sessions were not deleted", "error", err)
			}
		}
	}
}

func (s *Service) checkStorage(ctx context.Context) {
	const patience = 5 * time.Second
	probe, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := errors.Join(s.Storage.Sessions.Ping(probe), s.Storage.Sign())
	switch wasReady := s.ready.Swap(err == nil); {
	case wasReady && err != nil && ctx.Err() == nil:
		s.Log.Error("the storage cannot be used", "error", err)
	case !wasReady && err == nil:
		s.Log.Info("the storage can be used again")
	}
}
