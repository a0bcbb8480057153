chain: [easy_go]
