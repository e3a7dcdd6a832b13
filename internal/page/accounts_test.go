package page

import (
	"net/http"
	"path"
	"regexp"
	"testing"

	"github.com/masugata-dev/masugata/internal/account"
	"github.com/masugata-dev/masugata/internal/account/accounttest"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/vault"
)

func TestLinkingOnStdioNeedsTheUnlockedBrowser(t *testing.T) {
	d, b, issuer := newDesktop(t), newClient(t), accounttest.Start(t)
	keeper := account.NewKeeper(vault.NewFolder(t.TempDir()), d.Key, d.Desk.Now)
	keeper.Add("tracker", config.Account{Issuer: issuer.URL, ClientID: "desk"}, accounttest.Secret)
	d.site.Accounts = keeper

	plain, err := d.Offer("account-tracker")
	check(t, err)
	for _, suffix := range []string{"", beginSuffix, callbackSuffix + "?code=1&state=2"} {
		newClient(t).get(plain + suffix).want(http.StatusForbidden)
	}
	offer := b.get(d.links[0]).want(http.StatusOK, "Link your")
	begin, err := offer.url.Parse(regexp.MustCompile(`href="([^"]*\.begin[^"]*)"`).FindStringSubmatch(offer.body)[1])
	check(t, err)
	newClient(t).get(begin.String()).want(http.StatusForbidden)

	done := b.get(begin.String()).want(http.StatusOK, "account is linked")
	if got := issuer.Requests()[0].Get("redirect_uri"); got != plain+callbackSuffix {
		t.Errorf("the issuer was given %s, and the session is at %s", got, path.Dir(offer.url.Path))
	}
	_, err = keeper.Token(t.Context(), d.ann, "tracker")
	check(t, err)
	b.press(done, unlinked).want(http.StatusOK, "not linked")
}
