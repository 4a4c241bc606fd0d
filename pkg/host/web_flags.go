package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"

	"github.com/hindsight/hindsight/pkg/host/internal/web"
	"github.com/hindsight/hindsight/pkg/transport"
)

// webFlags are for browsers.
type webFlags struct {
	Web       string   `placeholder:"ADDR" help:"Serve the game to browsers at this TCP address."`
	WebDir    string   `placeholder:"DIR" help:"Serve the built site in this folder instead of the game's own page."`
	WebOrigin []string `placeholder:"URL" help:"Also take players from pages at these origins, such as https://example.com; * for any."`
	WebProxy  []string `placeholder:"IP[/BITS]" help:"Believe the X-Forwarded-For and X-Forwarded-Host of these reverse proxies."`
}

// apply adds to the game's own WebConfig. Without --web it leaves the config alone.
func (f *webFlags) apply(config *transport.ServerConfig, advertise string) error {
	if f.Web == "" {
		// An image sets --web-dir for whoever turns --web on.
		if len(f.WebOrigin)+len(f.WebProxy) > 0 {
			return errors.New("each of --web-origin and --web-proxy needs --web")
		}
		return nil
	}
	var own transport.WebConfig
	if config.Web != nil {
		own = *config.Web
	}
	own.Origins, own.Proxies = slices.Concat(own.Origins, f.WebOrigin), slices.Clone(own.Proxies)
	own.Advertise = cmp.Or(advertise, own.Advertise)
	for _, text := range f.WebProxy {
		proxies, err := netip.ParsePrefix(text)
		if one, notOne := netip.ParseAddr(text); notOne == nil {
			proxies, err = one.Unmap().Prefix(one.Unmap().BitLen())
		}
		if err != nil {
			return fmt.Errorf("--web-proxy takes an address or a range such as 10.0.0.0/8, not %q", text)
		}
		own.Proxies = append(own.Proxies, proxies)
	}
	config.Web = &own
	return nil
}

// site returns what --web serves, which is nil if the game has no page.
func (p *Program[S, I]) site(ctx context.Context, flags *webFlags) (fs.FS, error) {
	switch {
	case flags.Web == "":
		return nil, nil
	case flags.WebDir != "":
		if _, err := web.Folder(flags.WebDir).Stat("index.html"); err != nil {
			return nil, Usage(fmt.Errorf("--web-dir must be a folder with an index.html: %w", err))
		}
		return web.Folder(flags.WebDir), nil
	case p.Wasm != "":
		return p.buildSite(ctx)
	}
	return p.Page, nil
}
