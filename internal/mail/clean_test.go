package mail

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	outlookBlock = "From: Desk <desk@example.com>\nSent: Monday, March 10, 2025 3:05 PM\nTo: Ann\nSubject: Case\n\n"
	legalNotice  = "This email is confidential and meant for the intended recipient only.\nIf it came to you in error, delete it."
)

func TestCleanRemoves(t *testing.T) {
	const own = "The lid is cracked."
	for name, rest := range map[string]string{
		"quote":                    "\n\nOn 10 Mar 2025, Desk wrote:\n> old\n>\n> > older",
		"attribution without date": "\n\nDesk <desk@example.com> writes:\n\n> old",
		"unmarked history":         "\n\nOn Mon, 10 Mar 2025 at 11:02, Desk <desk@example.com> wrote:\nold",
		"Spanish":                  "\n\nEl lun, 10 mar 2025 a las 9:41, Desk (<desk@example.com>)\nescribió:\n\n> old",
		"Russian":                  "\n\nпн, 10 мар. 2025 г. в 09:41, Desk <desk@example.com>:\n> old",
		"Chinese":                  "\n\n在 2025年3月10日 09:41，Desk 写道：\n> old",
		"Outlook":                  "\n\n________________________________\n" + outlookBlock + "old",
		"Outlook with no gap":      "\n" + outlookBlock + "old",
		"Outlook in bold":          "\n\n*From:* Desk\n*Sent:* Monday\n*To:* Ann; Bob;\nCy\n*Subject:* Case\n\nold",
		"Outlook in French":        "\n\nDe\u00a0: Desk\nEnvoyé\u00a0: lundi\nÀ\u00a0: Ann\nObjet\u00a0: Case\n\nold",
		"original message":         "\n\n-----Ursprüngliche Nachricht-----\nold",
		"Samsung":                  "\n-------- Original message --------From: Desk <desk@example.com> Date: 3/10/25 To: Ann Subject: Case We have sent you a new kettle and a voucher.",
		"help desk":                "\n\n##- Please type your reply above this line -##\nold",
		"forward inside history":   "\n\n" + outlookBlock + "---- Forwarded message ----\nold",
		"Zoho":                     "\n\n---- On Mon, 10 Mar 2025 11:02:00 +0100 Desk <desk@example.com> wrote ---\n\nold",
		"GroupWise":                "\n\n>>> Desk <desk@example.com> 3/10/2025 11:02 AM >>>\nold",
		"Outlook in Polish":        "\n\nOd: Desk\nWysłano: poniedziałek\nDo: Ann\nTemat: Case\n\nold",
		"wrapped attribution":      "\n\n2025-03-10 11:02 GMT+01:00 Desk <\ndesk@example.com>:\n\n> old",
		"pictures":                 "\n[cid:image001.png@01DB.5A]\n[image: image.png]",
		"signature":                "\n-- \nAnn\nA day without tea is a day that is lost.",
		"closing":                  "\n\nBest regards,\n\nAnn de Vries\nHead of Sales\n+44 20 7946 0000",
		"closing above a quote":    "\n\nMit freundlichen Grüßen\nAnn\n\n> old",
		"device":                   "\nSent from my iPhone",
		"legal notice":             "\n\n*****\n" + legalNotice + "\n*****",
		"legal notice with no gap": "\n" + legalNotice,
		"notice below a quote":     "\n\n> old\n\n" + legalNotice,
		"German notice":            "\n\nDiese E-Mail enthält vertrauliche Informationen. Wenn Sie nicht der richtige Adressat sind, löschen Sie sie.",
		"list footer":              "\n\n_______________\nKettles mailing list\nkettles@example.com",
		"PGP":                      "\n-----BEGIN PGP SIGNATURE-----\n\niQIz\n-----END PGP SIGNATURE-----",
	} {
		assert.Equal(t, own, clean(own+rest, reply), name)
	}
	assert.Equal(t, own, clean("CAUTION: This email originated from outside the company.\n\n"+own, fresh))
	assert.Equal(t, own, clean(own+"\n\nOn 10 Mar 2025, Desk wrote:\n> old", fresh), "a reply without reply headers")
}

func TestCleanKeeps(t *testing.T) {
	for name, text := range map[string]string{
		"thanks before more":       "It works.\n\nThanks!\nBut now the scanner does not start.",
		"thanks before a fragment": "It works.\n\nThanks\nscanner broken",
		"only thanks":              "Thanks!\nAnn",
		"dashes in pasted output":  "grep says:\n--\nthe disk is full on this host\nand the job was stopped by it",
		"own sentence with wrote":  "Hi,\nOn 3 May 2024 your agent wrote:\nwe will refund you\nand nothing came.",
		"mail that went astray":    "Hello,\n\nWe received this email in error. It has confidential data intended for another customer.",
		"fraud":                    "Hello,\n\nThis email address was used for an unauthorized order and our card was charged in error.",
		"error below the name":     "It crashes.\n\nThanks,\nAnn\n\njava.lang.NullPointerException at Cart.total",
		"wish of a team":           "Hello\n-----\nPlease remove us from the mailing list",
		"a trip":                   "Please book:\nFrom: Oslo\nTo: Rome\n\nTwo seats.",
		"complaint about a notice": "Hi,\n\nI got this email in error and am not the intended recipient, yet it has confidential data.",
		"wish to unsubscribe":      "Hi,\n----------\nI want to unsubscribe from the mailing list.",
		"device in a sentence":     "Photos are lost.\nSent from my iPhone, they never arrive.",
	} {
		assert.Equal(t, text, clean(text, reply), name)
	}
	const prompt = "It fails:\n> npm run build\nerror 7"
	assert.Equal(t, prompt, clean(prompt, fresh))
}

func TestCleanKeepsWhatFollows(t *testing.T) {
	for name, c := range map[string]struct {
		why        purpose
		text, want string
	}{
		"postscript":       {fresh, "One.\n\nRegards,\nAnn\n\nPS: the cable is missing too.", "One.\n\nPS: the cable is missing too."},
		"answer below":     {reply, "-----Original Message-----\n" + outlookBlock + "> old\n\nOne.", "One."},
		"nothing above":    {reply, outlookBlock + "One.", "One."},
		"Outlook forward":  {forward, "One.\n\nRegards,\nAnn\n\n" + outlookBlock + "Two.\n\n" + outlookBlock + "Three.", "One.\n\nTwo.\n\nThree."},
		"Apple forward":    {fresh, "One.\n\nBegin forwarded message:\n\n> From: Bob\n> Subject: Case\n>\n> Two.", "One.\n\nTwo."},
		"forward in reply": {reply, "One.\n-- \nAnn\n\n---- Forwarded message ----\nFrom: Bob\n\nTwo.", "One.\n\nTwo."},
		"pasted mail":      {fresh, "One.\n\n" + outlookBlock + "Two.", "One.\n\nTwo."},
	} {
		assert.Equal(t, c.want, clean(c.text, c.why), name)
	}
}

func TestHTMLToText(t *testing.T) {
	for source, want := range map[string]string{
		"<p>re<b>fund</b>\n  now</p><p>a<br>b</p>":                          "refund now\n\na\nb",
		"<title>t</title><style>p{}</style><script>1<2</script><!-- c -->a": "a",
		"<table><tr><td>a</td><td>b</td></tr><tr><td>c</table>":             "a b\nc",
		"Rech&shy;nung &lt;1&gt;&nbsp;&euro;":                               "Rechnung <1> €",
		`<div style="display: none"><div>a</div>b</div>c`:                   "c",
		"<pre>a\nb</pre>":                                                     "a\nb",
		"<title/>a<noscript><b>b</b></noscript>":                              "ab",
		"a<blockquote>indented</blockquote>":                                  "a\n\nindented",
		`<blockquote type="cite">a<blockquote>b</blockquote>c</blockquote>me`: "> a\n\n> b\n\n> c\n\nme",
	} {
		assert.Equal(t, want, strings.TrimSpace(htmlToText(source)), source)
	}
}
