;;; emacs.el --- gicomb for Emacs 29 and later, through Eglot  -*- lexical-binding: t -*-

;; Add this to your init file.

;; LLVM's own tablegen-mode is used if it is installed. Otherwise a plain one stands in.
(unless (require 'tablegen-mode nil t)
  (define-derived-mode tablegen-mode prog-mode "TableGen"
    "Major mode for TableGen files."
    (setq-local comment-start "// ")
    (modify-syntax-entry ?/ ". 124b")
    (modify-syntax-entry ?* ". 23n")
    (modify-syntax-entry ?\n "> b")
    (modify-syntax-entry ?$ ".")))

(add-to-list 'auto-mode-alist '("\\.td\\'" . tablegen-mode))

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(tablegen-mode "gicomb" "lsp")))

(add-hook 'tablegen-mode-hook #'eglot-ensure)
