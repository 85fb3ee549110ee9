package deliver

import "testing"

// RightSecret is the password of every place.
const RightSecret = rightSecret

// StartPlace starts a server of some kind. It returns its address and its mail server, and a way to see its files.
func StartPlace(t *testing.T, kind string) (address, smtp string, files func() map[string]string) {
	var p *place
	switch kind {
	case "ftp":
		p = ftpServer{}.place(t)
	case "sftp":
		p = sftpPlace(t, nil)
	case "s3":
		p, _ = s3Place(t)
		t.Setenv("AWS_ENDPOINT_URL_S3", p.config.S3Endpoint)
	default:
		p = mailPlace(t, "", 0)
	}
	return p.address, p.config.SMTP, p.files
}
