chain: [first_by_tideman_and_chieruzzi]
