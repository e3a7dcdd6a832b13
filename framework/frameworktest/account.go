package frameworktest

type userAccount struct{ user, account string }

// WithAccount gives the user this token for a backend whose Account is name,
// from now on and across restarts, and returns c. No issuer is contacted, and
// the config need not have the account. An empty token takes it away again.
func (c *Client) WithAccount(name, token string) *Client {
	c.kit.accounts.Store(userAccount{c.user.Name, name}, token)
	return c
}

func (k *Kit) givenToken(user, account string) string {
	stored, _ := k.accounts.Load(userAccount{user, account})
	token, _ := stored.(string)
	return token
}
