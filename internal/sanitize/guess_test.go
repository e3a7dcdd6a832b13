package sanitize

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestNameAndValueApart(t *testing.T) {
	wantMasked(t,
		"- name: DB_PASSWORD\n  value: «correcthorse»\n- name: CAMPAIGN\n  value: summer2030",
		"- name: CAMPAIGN\n  value: summer2030\n- value: «correcthorse»\n  name: DB_PASSWORD",
		`[{"value":"summer2030"},{"name":"password","value":"«Hunter22»"}]`, `{"value": "«Hunter22»", "key": "db.password"}`,
		`"adminPassword": {"value": "«Hunter22»"}`, "variable \"db_password\" {\n  default = \"«Hunter22»\"\n}",
		`<add key="DbPassword" value="«Hunter22»"/><add value="summer2030"/>`, "<name>db.password</name>\n<value>«Hunter22»</value>",
	)
}

func TestEachWordOfANameCounts(t *testing.T) {
	key := madeUp(alnum, 24)
	wantMasked(t,
		"DB_PASSWORD_PROD=«correcthorse»", "API_KEY_2=«"+key+"»", "pass: «correcthorse»", "dbPasswordEurope = '«Hunter22»'", "TOKEN_FOR_CI=«"+key+"»",
		"PGPASSWORD=«correcthorse»", "Unseal Key 1: «"+key+"»", "DB_PASSWORD=«supersecret»", "password: «mysecretpassword»",
	)
}

func TestValuesBehindWrappers(t *testing.T) {
	key := madeUp(alnum, 24)
	wantMasked(t,
		"apiKey: string = '«"+key+"»'", `password := []byte("«correcthorse»")`, `get("DB_PASSWORD", "«correcthorse»")`, `var password string = "«correcthorse»"`,
		"${PG_PW:-«correcthorse»}", "password: ${X:-«correcthorse»}", "password: |\n  «correcthorse»\nuser: ann", "password: &db «correcthorse»",
		`{"X-Api-Key": ["«`+key+`»"]}`, "map[Authorization:[Basic «YW5uOmh1bnRlcg==»]]", "tokens:\n- «"+key+"»\n",
		`db.setPassword("«correcthorse»")`, `login("ann2030", "«Hunter22»")`,
	)
}

func TestCommandsAndPlaces(t *testing.T) {
	wantMasked(t,
		"mysql -uroot -p«correcthorse» shop", "sshpass -p '«correcthorse»' ssh db", "CREATE USER a WITH PASSWORD '«correcthorse»';",
		"mysql -p«RootPass123» -h db", "mysqldump -p«S3cretPass» shop_prod2", "mysql -p«TopSecret» shop",
		"CREATE USER a IDENTIFIED BY '«correcthorse»';", "machine a.test login ann password «correcthorse»", "db:5432:shop:ann:«correcthorse»",
		"https://«"+madeUp(alnum, 32)+"»@git.example/a", `"auth": "«YW5uOmh1bnRlcjIyeA==»"`, "amqp://ann:«a/b+c=»@mq/host",
		`MAIL_PASSWORD="«abcd efgh ijkl mnop»"`, `password = "«hunter»"`, "DB_PASSWORD=«a(b)c;d!9»\n", "| Password | «Hunter22» |",
		"The password for the shop is «Hunter22»", "net user ann «Hunter22!» /add",
	)
}

func TestUnguessedMasksOnlyWhatIsCertain(t *testing.T) {
	c := Cleaner{Unguessed: true, Extra: []*Secrets{NewSecrets("made-up-value")}}
	guessed := "password=Hunter22 Bearer " + madeUp(alnum, 24)
	wantClean(t, c, guessed, guessed)
	for _, secret := range []string{"made-up-value", awsKey, jwt, keyBlock("PRIVATE KEY", "\n")} {
		wantClean(t, c, secret, "§S")
	}
}

func TestSecretsListsEachOnce(t *testing.T) {
	if got := (Cleaner{}).Secrets("--password 'Hunter22' and pwd=Other123"); !slices.Equal(got, []string{"Hunter22", "Other123"}) {
		t.Errorf("Secrets = %q", got)
	}
}

func TestNothingIsGuessedFromRandomBytes(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{2}).Read(noise)
	if got := (Cleaner{}).Secrets(string(noise)); got != nil {
		t.Errorf("Secrets = %q", got)
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split("password=Hunter22", ""), "\x00")
	for _, s := range []string{utf16, string(noise[:999]) + "\npassword=Hunter22\n"} {
		if !(Cleaner{}).HasSecret(s) {
			t.Errorf("the password passes in %.40q", s)
		}
	}
}
