// Package pipeline runs the stages that turn EXFOR into evaluated libraries.
package pipeline
