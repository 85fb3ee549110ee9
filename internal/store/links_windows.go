package store

import (
	"os"

	"golang.org/x/sys/windows"
)

func hasOtherNames(file *os.File) (bool, error) {
	var info windows.ByHandleFileInformation
	err := windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info)
	return info.NumberOfLinks > 1, err
}
